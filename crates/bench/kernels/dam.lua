local sqrt = math.sqrt

return function(x, y)
    local dx = x - 12.5
    local dy = y + 7.5
    if sqrt(dx * dx + dy * dy) <= 30.0 then return 4.25 end
    return 1.5
end
