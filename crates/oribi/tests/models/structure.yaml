# The first child that accepts a point takes it, and there is no way back.
#? group=1 -> a=1
#? group=3 -> a=1
#? group=4 x=1 -> a=2
#? group=4 x=-1 -> fails: no component of this `!GroupFilter` accepts the point
#? group=-7 -> a=1
#? group=5 -> a=3
#? group=1.5 -> fails: the group is not a whole number
#? group=NaN -> fails: the group is not a whole number
!Any
components:
  - !GroupFilter
    groups: [3, 1, 2, -7]
    components: !ConstantMap {map: {a: 1}}
  - !GroupFilter
    groups: 4
    components: !AxisAlignedCuboidalDomainFilter
      limits: {x: [0, .inf], y: [-.inf, .inf], z: [-.inf, 0]}
      components: !ConstantMap {map: {a: 2}}
  - !ConstantMap {map: {a: 3}}
---
# Both ends of a box and the surface of a ball count, and NaN is outside.
#? x=1 y=2 z=3 -> a=1
#? x=-1 y=-2 z=-3 -> a=1
#? x=1.0000000000000002 -> a=3
#? x=13 y=4 -> a=2
#? x=13 y=4.000001 -> a=3
#? y=NaN -> a=3
!IdentityMap
components: !Any
  - !AxisAlignedCuboidalDomainFilter
    limits: {z: [-3, 3], y: [-2, 2], x: [-1, 1]}
    components: !ConstantMap {map: {a: 1}}
  - !SphericalDomainFilter
    radius: 5
    centre: {x: 10, y: 0, z: 0}
    components: !ConstantMap {map: {a: 2}}
  - !ConstantMap {map: {a: 3}}
---
#? x=1 y=2 z=3 -> x=1 y=2 z=3
!Any {}
---
# The group travels on below a map, where the coordinates are gone.
#? group=2 -> u=5
#? group=1 -> fails: no component of this `!ConstantMap`
!ConstantMap
map: {u: 5}
components: !GroupFilter {groups: 2}
---
# A branch gives only what its key names, and runs only if that is wanted.
#? group=1 -> Z=4 a=1 b=2
#? group=2 -> fails: no component
#? group=2 -> Z=4 a=1
!Switch
[a, Z]: !ConstantMap {map: {a: 1, Z: 4, b: 9}}
b: !Any
  components: !GroupFilter
    groups: 1
    components: !ConstantMap {map: {b: 2}}
---
#? x=3 y=4 -> s=12
!EvalModel
parameters: [p, x]
model: !Switch
  x: !Any {}
  p: !AffineMap {matrix: {p: [0, 1, 0]}, translation: {p: 0}}
components: !FunctionMap {map: {s: return p * x;}}
---
# An alias takes the inputs of the place where it is used.
#? x=2 z=5 -> a=4 b=10
!Switch
a: !AffineMap
  matrix: {u: [1, 0, 0]}
  translation: {u: 0}
  components: &twice !PolynomialMap {map: {a: [2, 0], b: [2, 0]}}
b: !AffineMap
  matrix: {depth: [0, 0, 1]}
  translation: {depth: 0}
  components: *twice
---
!Switch
[a, b]: !ConstantMap {map: {a: 1, b: 1}}
b: !ConstantMap {map: {b: 2}} #~ error: `b` is in an earlier key
---
!Any
components:
  - !AxisAlignedCuboidalDomainFilter
    limits: {x: [0, 1], y: [0, 1]} #~ error: this names `x`, `y`, but the inputs here are `x`, `y`, `z`
  - !AxisAlignedCuboidalDomainFilter
    limits: {x: [0, 1], y: [0, 1], z: [0]} #~ error: `[least, greatest]`
  - !SphericalDomainFilter #~ error: needs `centre`
    radius: 1
    center: {x: 0, y: 0, z: 0}
  - !GroupFilter {groups: 1.5} #~ error: expected a whole number
  - !EvalModel {parameters: a} #~ error: needs `model`
