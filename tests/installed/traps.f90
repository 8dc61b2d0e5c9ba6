! Built with -ffpe-trap=invalid,zero,overflow, as simulation codes often are.
program traps
  use, intrinsic :: ieee_arithmetic
  use, intrinsic :: iso_c_binding
  use oribi
  implicit none
  abstract interface
    real(c_double) function of_two(a, b) bind(c)
      import
      real(c_double), value :: a, b
    end function
  end interface
  procedure(of_two), pointer :: plain
  type(oribi_kernel) :: kernel
  real(c_double), target :: x(33), y(33)
  real(c_float), target :: floats(3)
  logical :: halts(3), raised(3)
  integer :: n

  call kernel%compile("ratio(a, b) { if (b == 0) { return 0; } return a / b; }")
  call kernel%eval(reshape([6, 1, 0, 3, 0, 0] * 1.0_c_double, [3, 2]), y(:3))
  if (any(y(:3) /= [2, 0, 0])) error stop "an untaken branch"
  call c_f_procpointer(kernel%scalar(), plain)
  if (plain(1.0_c_double, 0.0_c_double) /= 0) error stop "an untaken branch in a plain function"

  x = 1
  call kernel%compile("f(x) { return 1 / x + log(x); }")
  do n = 1, size(x)
    y = 0
    call kernel%eval(x(:n), y(:n))
    if (any(y(:n) /= 1) .or. any(y(n + 1:) /= 0)) error stop "unused lanes"
  end do

  call kernel%compile("f(x) { return x + 1 / 0 + 1e999; }")
  call kernel%eval(x, y)
  if (any(ieee_class(y) /= ieee_positive_inf)) error stop "folded constants"

  x(:3) = [-1, 1000, 200]
  call kernel%compile("f(x) { return sqrt(x) * exp(x); }")
  call kernel%eval([oribi_in(x(:3))], [oribi_out(floats)])
  if (.not. ieee_is_nan(floats(1)) .or. any(ieee_class(floats(2:)) /= ieee_positive_inf)) error stop "overflow"
  call kernel%free()

  call ieee_get_halting_mode(ieee_usual, halts)
  call ieee_get_flag(ieee_usual, raised)
  if (.not. all(halts)) error stop "the traps are off"
  if (any(raised)) error stop "a flag was raised"
end program
