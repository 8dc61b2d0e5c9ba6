program hello
  use, intrinsic :: iso_fortran_env, only: real64
  use oribi
  implicit none
  type(oribi_kernel) :: kernel
  real(real64) :: xy(3, 2), height(3)

  xy(:, 1) = [0, 15, 30]
  xy(:, 2) = 5
  call kernel%load("dam_break.oribi")
  call kernel%eval(xy, height)
  print "(*(f4.2, :, 1x))", height
  call kernel%free()
end program
