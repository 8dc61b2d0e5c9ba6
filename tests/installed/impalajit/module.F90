! The Fortran module of the drop-in, pulled in as programs written for ImpalaJIT do.
#include "impalajit.f90"

program test_module
  use, intrinsic :: iso_c_binding
  use impalajit
  implicit none
  abstract interface
    real(c_double) function of_two(a, b) bind(c)
      import
      real(c_double), value :: a, b
    end function
  end interface
  procedure(of_two), pointer :: ratio
  character(100) :: config = "ratio.conf", name = "ratio"
  type(c_ptr) :: handle
  integer :: unit

  open (newunit=unit, file="ratio.impala")
  write (unit, "(a)") "ratio(a, b) { return a / b; }"
  close (unit)
  open (newunit=unit, file=config)
  write (unit, "(a)") "ratio.impala;"
  close (unit)

  handle = impalajit_compiler_create_with_config(config)
  call impalajit_compiler_compile(handle)
  call c_f_procpointer(impalajit_compiler_get_function(handle, name), ratio)
  call impalajit_compiler_close(handle)
  if (ratio(1.0_c_double, 4.0_c_double) /= 0.25) error stop "the value"
  if (impalajit_compiler_get_parameter_count_c(handle, "ratio" // c_null_char) /= 2) error stop "the count"
end program
