! Part of oribi.f90: the declarations for binding.inc.

  abstract interface
    ! A host's function of one point. `data` is what was bound with it.
    real(c_double) function oribi_function(args, data)
      import
      real(c_double), intent(in) :: args(:)
      class(*), intent(in) :: data
    end function

    ! A host's function of a few points: args(i, k) is argument k of point i. A `stat` other than 0 ends the call.
    subroutine oribi_batch_function(args, results, data, stat)
      import
      real(c_double), intent(in) :: args(:, :)
      real(c_double), intent(out) :: results(:)
      class(*), intent(in) :: data
      integer, intent(out) :: stat
    end subroutine
  end interface

  ! The `user` of the C interface, which frees it.
  type :: host_function
    procedure(oribi_function), pointer, nopass :: of_point => null()
    procedure(oribi_batch_function), pointer, nopass :: of_batch => null()
    class(*), pointer :: data => null()
    integer :: arity = 0
    ! Stands in for absent data.
    integer :: nothing = 0
    character(kind=c_char, len=22) :: reason = "its `stat` is not 0" // c_null_char
  end type

  interface
    type(c_ptr) function c_bind_param(kernel, name, value) bind(c, name="oribi_bind_param")
      import
      type(c_ptr), value :: kernel
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: value
    end function

    type(c_ptr) function c_bind_array(kernel, name, values, rank, shape) bind(c, name="oribi_bind_array")
      import
      type(c_ptr), value :: kernel, values
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: rank
      integer(c_size_t), intent(in) :: shape(*)
    end function

    type(c_ptr) function c_bind_function(kernel, name, arity, function, user, release) &
        bind(c, name="oribi_bind_batch_function")
      import
      type(c_ptr), value :: kernel, user
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: arity
      type(c_funptr), value :: function, release
    end function

    type(c_ptr) function c_bind_grid(kernel, name, rank, shape, axes, values, element, strides) &
        bind(c, name="oribi_bind_grid")
      import
      type(c_ptr), value :: kernel, values
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: rank
      integer(c_size_t), intent(in) :: shape(*)
      type(c_ptr), intent(in) :: axes(*)
      integer(c_int), value :: element
      integer(c_intptr_t), intent(in) :: strides(*)
    end function

    integer(c_long_long) function c_grid_bytes(kernel) bind(c, name="oribi_grid_bytes")
      import
      type(c_ptr), value :: kernel
    end function

    integer(c_long_long) function c_grid_reads(kernel) bind(c, name="oribi_grid_reads")
      import
      type(c_ptr), value :: kernel
    end function

    type(c_ptr) function c_specialise(kernel, names) bind(c, name="oribi_specialise")
      import
      type(c_ptr), value :: kernel, names
    end function

    type(c_ptr) function c_specialise_input(kernel, name, value) bind(c, name="oribi_specialise_input")
      import
      type(c_ptr), value :: kernel
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: value
    end function

    pure integer(c_size_t) function c_declaration_count(kernel) bind(c, name="oribi_declaration_count")
      import
      type(c_ptr), value :: kernel
    end function

    type(c_ptr) function c_declaration_name(kernel, index) bind(c, name="oribi_declaration_name")
      import
      type(c_ptr), value :: kernel
      integer(c_size_t), value :: index
    end function

    integer(c_intptr_t) function c_error_point() bind(c, name="oribi_error_point")
      import
    end function
  end interface
