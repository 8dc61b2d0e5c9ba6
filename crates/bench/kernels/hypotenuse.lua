local sqrt = math.sqrt

return function(a, b)
    return sqrt(a ^ 2 + b ^ 2)
end
