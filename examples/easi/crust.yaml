# Three layers over the mantle, with a gradient in each. Depth is in kilometres.
!LayeredModel
map: !AffineMap
  matrix: {depth: [0, 0, -1e-3]}
  translation: {depth: 0}
interpolation: linear
parameters: [rho, mu, lambda]
nodes:
  0: [2300, 9.2e9, 11.5e9]
  2: [2600, 24.1e9, 25.8e9]
  16: [2800, 34.3e9, 37.0e9]
  30: [2950, 42.6e9, 48.9e9]
  32: [3300, 66.8e9, 72.4e9]
