! oribi.f90: grids in memory.
program grids
  use, intrinsic :: iso_c_binding, only: dp => c_double, sp => c_float
  use oribi
  implicit none
  real(dp), parameter :: x(2) = [0, 100], y(3) = [50, 10, 0], z(2) = [1, 2]
  real(dp), target :: line(3), plane(2, 3)
  real(sp), target :: block(2, 3, 2), series(2, 3, 2, 2)
  type(oribi_kernel) :: kernel
  real(dp) :: results(4)
  character(200) :: message
  integer :: stat

  line = y
  plane = spread(2 * x, 2, 3) + spread(y, 1, 2)
  block = real(reshape([plane, plane + 1000], shape(block)), sp)
  series = reshape([block, -block], shape(series))
  call kernel%compile("grid a(y); grid b(x, y); grid c(x, y, z); grid d(x, y, z, t);" // &
                      "f(x, y) -> (p, q, r, s) { p = a(y); q = b(x, y); r = c(x, y, 1.5); s = d(x, y, 1, 2); }")
  call kernel%bind_grid("a", y, line)
  call kernel%bind_grid("b", x, y, plane)
  call kernel%bind_grid("c", x, y, z, block)
  call kernel%bind_grid("d", x, y, z, z, series)
  call kernel%eval_point([25.0_dp, 30.0_dp], results)
  if (any(results /= [30, 80, 580, -80])) error stop "wrong values"
  if (kernel%grid_bytes() /= 0 .or. kernel%grid_reads() /= 0) error stop "there is no file to read"

  call kernel%bind_grid("b", y, x, plane, stat=stat, errmsg=message)
  if (stat == 0 .or. index(message, "does not have the shape of its axes") == 0) error stop "exchanged axes"
  call kernel%bind_grid("b", x, y(::2), plane(:, ::2), stat=stat, errmsg=message)
  if (stat == 0 .or. index(message, "not contiguous") == 0) error stop "a section"
  call kernel%free()
end program
