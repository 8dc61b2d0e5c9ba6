# A lake (group 2) and a basin of soft sediment in a layered crust (group 0 or 1). Lengths are in metres.
!Any
components:
  - !GroupFilter
    groups: 2
    components: !ConstantMap
      map: {rho: 1000, mu: 0, lambda: 2.25e9}
  - !GroupFilter
    groups: [0, 1]
    components:
      - !SphericalDomainFilter
        centre: {x: 0, y: 0, z: 12e3}
        radius: 18e3
        components: !LuaMap
          returns: [rho, mu, lambda]
          function: |
            function f(x)
              local depth = math.max(-x.z, 0)
              local vs = 400 + 22 * math.sqrt(depth)
              local rho = 2350 - 450 * math.exp(-depth / 1500)
              return {rho = rho, mu = rho * vs^2, lambda = 2 * rho * vs^2}
            end
      - !Include crust.yaml
