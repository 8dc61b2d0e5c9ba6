-- examples/easi/fault.yaml, written by hand as plain functions of the coordinates.
local abs, cos, exp, min, pi = math.abs, math.cos, math.exp, math.min, math.pi
local outputs = {}

local function window(distance, half_width, margin)
  local beyond = abs(distance) - half_width
  if beyond <= 0 then return 1.0 end
  if beyond >= margin then return 0.0 end
  return 0.5 * (1 + cos(pi * beyond / margin))
end

function outputs.rs_a(x, y, z)
  return 0.019 - 0.01 * (window(x, 14e3, 4e3) * window(z + 8e3, 6e3, 4e3))
end

function outputs.s_xy(x, y, z)
  local r2 = ((x + 4e3)^2 + (z + 9e3)^2) / 2.5e3^2
  local patch = 0.0
  if r2 < 1 then patch = exp(r2 / (r2 - 1)) end
  return min(2000000 - 16400 * z, 110000000) * (0.34 + 0.38 * patch)
end
