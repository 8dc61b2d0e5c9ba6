!ConstantMpa #~ error: did you mean `!ConstantMap`
map: {a: 1}
---
map: {a: 1} #~ error: a component needs a tag
---
!Any
components:
  - map: {a: 1} #~ error: a component needs a tag
---
!ConstantMap
map:
  a: 1
 b: 2 #~ error: this is not valid YAML
---
!ConstantMap
map: {é: 1, ü: zwei} #~ error: found `zwei`
---
!ConstantMap [1] #~ error: needs keys with values
---
!Any
components: *nowhere #~ error: this is not valid YAML
---
&all !Any
components: *all #~ error: this alias stands inside its anchor
---
!ConstantMap {map: {}} #~ error: the model gives no value
---
!Include no such file.yaml #~ error: cannot find
