#? x=0 -> a=3330 b=1e11 c=3.2044e10 d=inf e=-inf f=NaN
!ConstantMap
map: {a: 3330., b: 10e10, c: 3.2044e+010, d: .inf, e: -.inf, f: .nan}
---
# A zero coefficient is multiplied too.
#? x=1 y=10 z=100 -> p=321.5 q=9
#? x=inf y=10 -> p=inf q=NaN
!AffineMap
matrix: {q: [0, 1, 0], p: [1, 2, 3]}
translation: {p: 0.5, q: -1}
---
#? z=3 -> p=22 q=1
!AffineMap
matrix: {u: [0, 0, 1]}
translation: {u: 0}
components: !PolynomialMap {map: {p: [2, 0, 4], q: [0, 0, 1]}}
---
# Values go by the written order of the parameters, and nodes by their position.
#? z=-inf -> a=10 b=1
#? z=-5 -> a=10 b=1
#? z=0 -> a=10 b=1
#? z=1 -> a=15 b=1.5
#? z=2 -> a=20 b=2
#? z=3 -> a=12 b=2
#? z=4 -> a=4 b=2
#? z=inf -> a=4 b=2
#? z=NaN -> fails: no layer accepts the point
!LayeredModel
map: !FunctionMap {map: {u: return z;}}
interpolation: Linear
parameters: [b, a]
nodes: {4: [2, 4], 0: [1, 10], 2: [2, 20]}
---
#? z=-1 -> a=1
#? z=0 -> a=1
#? z=0.5 -> a=2
#? z=1 -> a=2
#? z=1.5 -> a=3
!LayeredModel
map: !AffineMap {matrix: {u: [0, 0, 1]}, translation: {u: 0}}
interpolation: upper
parameters: a
nodes: {0: [1], 1: [2], .inf: [3]}
---
# The position comes from the children of the map.
#? z=1 -> a=30
!LayeredModel
map: !AffineMap
  matrix: {u: [0, 0, 1]}
  translation: {u: 0}
  components: !PolynomialMap {map: {v: [3, 0]}}
interpolation: linear
parameters: [a]
nodes: {0: [0], 4: [40]}
---
!Switch
a: !ConstantMap {map: {a: 1e3x}} #~ error: expected a number, but found `1e3x`
b: !AffineMap {matrix: {b: [1, 2]}, translation: {b: 0}} #~ error: needs one for each of `x`, `y`, `z`
c: !AffineMap {matrix: {c: [1, 2, 3]}, translation: {c: 0, d: 0}} #~ error: `translation` names
d: !PolynomialMap {map: {d: [1]}} #~ error: takes one input
e: !ConstantMap
  map: {u: 1}
  components: !PolynomialMap {map: {e: [1, 2], f: [1]}} #~ error: this has 1 coefficient, but another 2
---
!Switch
a: !LayeredModel {map: !Any {}, interpolation: upper, parameters: a, nodes: {0: [1]}} #~ error: must give one value
b: !LayeredModel #~ error: needs `interpolation`
  map: &u !ConstantMap {map: {u: 1}}
  parameters: b
  nodes: {0: [1]}
c: !LayeredModel {map: *u, interpolation: cubic, parameters: c, nodes: {0: [1]}} #~ error: one of `lower`
d: !LayeredModel {map: *u, interpolation: linear, parameters: d, nodes: {.inf: [1]}} #~ error: a finite position
e: !LayeredModel {map: *u, interpolation: upper, parameters: e, nodes: {.nan: [1]}} #~ error: a position
f: !LayeredModel {map: *u, interpolation: upper, parameters: f, nodes: {}} #~ error: at least one node
g: !LayeredModel {map: *u, interpolation: upper, parameters: g, nodes: {0: [1, 2]}} #~ error: this has 2 numbers
