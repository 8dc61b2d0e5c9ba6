! The Fortran module of the Oribi drop-in for ImpalaJIT. Compile it with your program, or pull it in
! with #include. An error is printed and ends the process.
module impalajit
  use, intrinsic :: iso_c_binding
  implicit none

  interface
    type(c_ptr) function impalajit_compiler_create_with_config_c(config_path) &
        bind(c, name="impalajit_compiler_create_with_config")
      import :: c_char, c_ptr
      character(kind=c_char), intent(in) :: config_path(*)
    end function

    subroutine impalajit_compiler_compile(handle) bind(c, name="impalajit_compiler_compile")
      import :: c_ptr
      type(c_ptr), value :: handle
    end subroutine

    type(c_funptr) function impalajit_compiler_get_function_c(handle, function_name) &
        bind(c, name="impalajit_compiler_get_function")
      import :: c_char, c_funptr, c_ptr
      type(c_ptr), value :: handle
      character(kind=c_char), intent(in) :: function_name(*)
    end function

    integer(c_int) function impalajit_compiler_get_parameter_count_c(handle, function_name) &
        bind(c, name="impalajit_compiler_get_parameter_count")
      import :: c_char, c_int, c_ptr
      type(c_ptr), value :: handle
      character(kind=c_char), intent(in) :: function_name(*)
    end function

    subroutine impalajit_compiler_close(handle) bind(c, name="impalajit_compiler_close")
      import :: c_ptr
      type(c_ptr), value :: handle
    end subroutine
  end interface

contains

  type(c_ptr) function impalajit_compiler_create_with_config(config_path) result(handle)
    character(*), intent(in) :: config_path
    handle = impalajit_compiler_create_with_config_c(trim(config_path) // c_null_char)
  end function

  ! Make a procedure pointer of the result with c_f_procpointer. Its interface is bind(c), and its
  ! arguments are real(c_double), value.
  type(c_funptr) function impalajit_compiler_get_function(handle, function_name) result(pointer)
    type(c_ptr), value :: handle
    character(*), intent(in) :: function_name
    pointer = impalajit_compiler_get_function_c(handle, trim(function_name) // c_null_char)
  end function

end module
