local exp, tanh = math.exp, math.tanh

return function(x, z)
    local dx = x - 1500.0
    local dz = z + 9000.0
    local r2 = dx * dx + dz * dz
    local rad2 = 5050.0 * 5050.0
    local bump = 0.0
    if r2 < rad2 then bump = exp(r2 / (r2 - rad2)) end
    local taper = 0.5 * (1.0 + tanh((z + 15000.0) / 2500.0))
    return 18.5 * bump + 3.0 * taper
end
