! Part of oribi.f90: Fortran's arrays as the C interface takes them.

  ! The arguments are pointers, so that the compiler refuses an array that it might copy or move.
  !
  ! For `nodes%x`, gfortran passes a pointer to the nodes themselves. Unlike any true pointer to values,
  ! that one is not associated with its own elements.

  recursive type(oribi_input) function in_doubles(values) result(input)
    real(c_double), intent(in), pointer :: values(:)
    input = oribi_input(layout(c_null_ptr, 0, double_type), absent, 0)
    if (associated(values)) input%size = size(values, kind=c_size_t)
    if (input%size <= 0) return
    call locate(input, c_loc(values(lbound(values, 1, c_size_t))), c_loc(values(ubound(values, 1, c_size_t))))
    if (.not. associated(values, values(:))) input%size = misplaced
  end function

  recursive type(oribi_input) function in_floats(values) result(input)
    real(c_float), intent(in), pointer :: values(:)
    input = oribi_input(layout(c_null_ptr, 0, float_type), absent, 0)
    if (associated(values)) input%size = size(values, kind=c_size_t)
    if (input%size <= 0) return
    call locate(input, c_loc(values(lbound(values, 1, c_size_t))), c_loc(values(ubound(values, 1, c_size_t))))
    if (.not. associated(values, values(:))) input%size = misplaced
  end function

  recursive type(oribi_input) function in_double(value) result(input)
    real(c_double), intent(in) :: value
    input = oribi_input(layout(c_null_ptr, 0, double_type), repeated, value)
  end function

  recursive type(oribi_input) function in_float(value) result(input)
    real(c_float), intent(in) :: value
    input = in_double(real(value, c_double))
  end function

  recursive type(oribi_output) function out_doubles(values) result(output)
    real(c_double), intent(in), pointer :: values(:)
    type(oribi_input) :: same
    same = in_doubles(values)
    output = oribi_output(same%array, same%size)
  end function

  recursive type(oribi_output) function out_floats(values) result(output)
    real(c_float), intent(in), pointer :: values(:)
    type(oribi_input) :: same
    same = in_floats(values)
    output = oribi_output(same%array, same%size)
  end function

  ! Fortran tells a section's stride only through the addresses of its elements.
  recursive subroutine locate(input, first, last)
    type(oribi_input), intent(inout) :: input
    type(c_ptr), intent(in) :: first, last
    input%array%data = first
    input%array%stride = (transfer(last, 0_c_intptr_t) - transfer(first, 0_c_intptr_t)) / max(input%size - 1, 1_c_size_t)
  end subroutine

  recursive function in_lines(values, along) result(lines)
    real(c_double), intent(in), pointer :: values(:, :)
    integer, intent(in) :: along
    type(oribi_input) :: lines(size(values, 3 - along))
    integer :: i
    do i = 1, size(lines)
      if (along == 1) then
        lines(i) = in_doubles(values(:, i))
      else
        lines(i) = in_doubles(values(i, :))
      end if
    end do
  end function

  recursive function out_lines(values, along) result(lines)
    real(c_double), intent(in), pointer :: values(:, :)
    integer, intent(in) :: along
    type(oribi_output) :: lines(size(values, 3 - along))
    type(oribi_input) :: same(size(lines))
    same = in_lines(values, along)
    lines%array = same%array
    lines%size = same%size
  end function

  recursive logical function is_dimension(dim, along, stat, errmsg)
    integer, intent(in), optional :: dim
    integer, intent(out) :: along
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    along = 1
    if (present(dim)) along = dim
    is_dimension = along == 1 .or. along == 2
    if (.not. is_dimension) call fail("`dim` must be 1 or 2", stat, errmsg)
  end function
