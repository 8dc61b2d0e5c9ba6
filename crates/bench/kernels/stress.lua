local sqrt, min, max = math.sqrt, math.min, math.max

return function(exx, ezz, exz, depth)
    local mu = min(12000.0 + 1.9 * depth, 34000.0)
    local lam = 1.15 * mu + 850.0
    local load = 0.0265 * depth
    local pore = min(0.0098 * depth, 0.6 * load)
    local vol = exx + ezz
    local sxx = lam * vol + 2.0 * mu * exx - 0.8 * load
    local szz = lam * vol + 2.0 * mu * ezz - load
    local sxz = 2.0 * mu * exz
    local mean = 0.5 * (sxx + szz)
    local dev = 0.5 * (sxx - szz)
    local tau = sqrt(dev * dev + sxz * sxz)
    local limit = max(4.5 - 0.55 * (mean + pore), 0.5)
    local scale = 1.0
    if tau > limit then scale = 0.15 + 0.85 * limit / tau end
    local shear = scale * (0.5 * sxz - 0.866 * dev)
    local normal = mean + pore + scale * (0.5 * dev + 0.866 * sxz)
    if normal > 0.0 then return 0.1 * shear - 0.02 * normal end
    local friction = 0.62
    if depth > 11000.0 and vol < 0.0 then
        friction = max(0.62 - 0.00003 * (depth - 11000.0), 0.4)
    end
    return max(shear, 0.0 - shear) + friction * normal
end
