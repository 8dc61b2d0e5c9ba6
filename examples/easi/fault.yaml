# Rate-and-state friction on the plane y = 0, with a patch of raised stress in which rupture begins.
!Switch
[rs_b, rs_sl0, s_xx, s_zz, s_yz, s_xz]: !ConstantMap
  map: {rs_b: 0.013, rs_sl0: 0.35, s_xx: 0, s_zz: 0, s_yz: 0, s_xz: 0}
[rs_a, rs_srW]: !LuaMap
  returns: [rs_a, rs_srW]
  function: |
    -- 1 within the half width, and falling smoothly to 0 over the margin beyond it.
    function window(distance, half_width, margin)
      local beyond = math.abs(distance) - half_width
      if beyond <= 0 then return 1.0 end
      if beyond >= margin then return 0.0 end
      return 0.5 * (1 + math.cos(math.pi * beyond / margin))
    end

    function f(x)
      local weakening = window(x.x, 14e3, 4e3) * window(x.z + 8e3, 6e3, 4e3)
      return {rs_a = 0.019 - 0.01 * weakening, rs_srW = 1 - 0.88 * weakening}
    end
[s_yy, s_xy]: !EvalModel
  parameters: [pressure, x, z]
  model: !Switch
    [x, z]: !IdentityMap {}
    pressure: !FunctionMap
      map:
        pressure: return min(2000000 - 16400 * z, 110000000);
  components: !LuaMap
    returns: [s_yy, s_xy]
    function: |
      function f(x)
        local r2 = ((x.x + 4e3)^2 + (x.z + 9e3)^2) / 2.5e3^2
        local patch = 0.0
        if r2 < 1 then patch = math.exp(r2 / (r2 - 1)) end
        return {s_yy = -x.pressure, s_xy = x.pressure * (0.34 + 0.38 * patch)}
      end
