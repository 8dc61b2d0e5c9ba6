! Part of oribi.f90: the functions of oribi.h.

  ! Each is written out, since gfortran loses VALUE from a `procedure(abstract), bind(c)` that is used twice.
  interface
    type(c_ptr) function c_compile(source, function, options) bind(c, name="oribi_compile")
      import
      character(kind=c_char), intent(in) :: source(*), function(*), options(*)
    end function

    type(c_ptr) function c_load(path, function, options) bind(c, name="oribi_load")
      import
      character(kind=c_char), intent(in) :: path(*), function(*), options(*)
    end function

    pure integer(c_size_t) function c_input_count(kernel) bind(c, name="oribi_input_count")
      import
      type(c_ptr), value :: kernel
    end function

    pure integer(c_size_t) function c_output_count(kernel) bind(c, name="oribi_output_count")
      import
      type(c_ptr), value :: kernel
    end function

    pure integer(c_size_t) function c_warning_count(kernel) bind(c, name="oribi_warning_count")
      import
      type(c_ptr), value :: kernel
    end function

    type(c_ptr) function c_name(kernel) bind(c, name="oribi_name")
      import
      type(c_ptr), value :: kernel
    end function

    type(c_ptr) function c_isa(kernel) bind(c, name="oribi_isa")
      import
      type(c_ptr), value :: kernel
    end function

    type(c_ptr) function c_fallback(kernel) bind(c, name="oribi_fallback")
      import
      type(c_ptr), value :: kernel
    end function

    type(c_ptr) function c_input_name(kernel, index) bind(c, name="oribi_input_name")
      import
      type(c_ptr), value :: kernel
      integer(c_size_t), value :: index
    end function

    type(c_ptr) function c_output_name(kernel, index) bind(c, name="oribi_output_name")
      import
      type(c_ptr), value :: kernel
      integer(c_size_t), value :: index
    end function

    type(c_ptr) function c_warning(kernel, index) bind(c, name="oribi_warning")
      import
      type(c_ptr), value :: kernel
      integer(c_size_t), value :: index
    end function

    type(c_ptr) function c_error() bind(c, name="oribi_error")
      import
    end function

    type(c_ptr) function c_version() bind(c, name="oribi_version")
      import
    end function

    integer(c_int) function c_eval(kernel, n, inputs, outputs) bind(c, name="oribi_eval_strided")
      import
      type(c_ptr), value :: kernel
      integer(c_size_t), value :: n
      type(layout), intent(in) :: inputs(*), outputs(*)
    end function

    type(c_funptr) function c_scalar(kernel) bind(c, name="oribi_scalar")
      import
      type(c_ptr), value :: kernel
    end function

    subroutine c_free(kernel) bind(c, name="oribi_free")
      import
      type(c_ptr), value :: kernel
    end subroutine

    integer(c_size_t) function c_strlen(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
  end interface
