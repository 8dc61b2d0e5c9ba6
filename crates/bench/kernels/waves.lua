local atan, sin, cos, exp, log = math.atan, math.sin, math.cos, math.exp, math.log

return function(x, y, t)
    local r2 = x * x + y * y + 0.25
    local angle = atan(y, x)
    local carrier = sin(1.7 * x - 2.3 * t) * cos(3.0 * angle + 0.6 * y)
    local decay = exp(0.0 - 0.35 * t - 0.01 * r2)
    local spread = r2 ^ (0.05 * t - 0.75)
    return carrier * decay + spread * log(1.0 + r2)
end
