# The values were computed with NumPy, from outer products of the principal axes.
#? x=20 -> b_xx=~-25.03246990597 b_xy=~0.9400419770624 b_xz=~7.700119230043 b_yy=~-17.29215442041 b_yz=~-5.043348203505 b_zz=~-17.67537567362
#? x=-20 -> b_xx=~-25.03246990597 b_xy=~0.9400419770624 b_xz=~7.700119230043 b_yy=~-17.29215442041 b_yz=~-5.043348203505 b_zz=~-17.67537567362
!AffineMap
matrix: {effectiveConfiningStress: [1, 0, 0]}
translation: {effectiveConfiningStress: 0}
components: !OptimalStress
  constants: {mu_d: 0.2, mu_s: 0.7, cohesion: 1.5, s2ratio: 0.4, R: 0.6, strike: 40, dip: 65, rake: 110}
---
#? x=1 -> b_xx=~-10.30312963746 b_xy=~-2.288058961002 b_xz=~-0 b_yy=~-11.11002269402 b_yz=~-0 b_zz=~-20
#? x=2 -> b_xx=~-20.23493853557 b_xy=~-8.780011051376 b_xz=~-0 b_yy=~-23.33124421412 b_yz=~-0 b_zz=~-20
#? x=3 -> b_xx=~-37.95628857779 b_xy=~-8.18799544014 b_xz=~-0 b_yy=~-40.84381760582 b_yz=~-0 b_zz=~-20
#? x=0 -> b_xx=~-37.95628857779 b_xy=~-8.18799544014 b_xz=~-0 b_yy=~-40.84381760582 b_yz=~-0 b_zz=~-20
!AffineMap
matrix: {S_v: [1, 0, 0], sig_zz: [0, 0, 0]}
translation: {S_v: 0, sig_zz: -20}
components: !AndersonianStress
  constants: {mu_d: 0.2, mu_s: 0.7, cohesion: 1.5, s2ratio: 0.4, S: 1.5, SH_max: 40}
---
#? x=0 -> b_xx=~1.330538470824 b_xy=~0.3256484415819 b_xz=~0.05566927124006 b_yy=~0.7023314914712 b_yz=~0.1760068112696 b_zz=~0.8685734034742
#? x=1 -> b_xx=~1.183220005961 b_xy=~-0.126130628815 b_xz=~-0.4129636991775 b_yy=~1.138739540053 b_yz=~0.3465176876694 b_zz=~1
!AffineMap
matrix: {DipSlipFaulting: [1, 0, 0]}
translation: {DipSlipFaulting: 0}
components: !STRESS_STR_DIP_SLIP_AM
  constants: {mu_d: 0.2, mu_s: 0.7, cohesion: 1.5, s2ratio: 0.4, R: 0.6, strike: 40, dip: 65, s_zz: 20}
---
!OptimalStress
constants:
  cohesoin: 1 #~ error: did you mean `cohesion`
---
!AndersonianStress #~ error: takes `S`, `S_v`, but it gets `x`, `y`, `z`
constants: {mu_d: 0.2, mu_s: 0.7, cohesion: 1.5, s2ratio: 0.4, sig_zz: 1, SH_max: 40}
