return function(depth)
    if depth < 9000.0 then
        if depth < 2500.0 then return 1800.0 + 0.64 * depth end
        if depth < 5500.0 then return 3550.0 + 0.41 * (depth - 2500.0) end
        return 4900.0 + 0.17 * (depth - 5500.0)
    end
    if depth < 18000.0 then
        if depth < 13000.0 then return 5620.0 + 0.085 * (depth - 9000.0) end
        return 6050.0 + 0.046 * (depth - 13000.0)
    end
    if depth < 24000.0 then return 6400.0 + 0.052 * (depth - 18000.0) end
    return 7750.0 + 0.012 * (depth - 24000.0)
end
