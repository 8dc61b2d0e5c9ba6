! Part of oribi.f90: strings and errors.

  ! These are subroutines, because gfortran keeps the length of a function's allocatable text in a static
  ! variable.

  recursive subroutine to_c(text, copy)
    character(*), intent(in), optional :: text
    character(:), allocatable, intent(out) :: copy
    copy = c_null_char
    if (present(text)) copy = trim(text) // c_null_char
  end subroutine

  recursive subroutine from_c(pointer, text)
    type(c_ptr), intent(in) :: pointer
    character(:), allocatable, intent(out) :: text
    character(kind=c_char), pointer :: characters(:)
    integer :: i
    if (.not. c_associated(pointer)) then
      text = ""
      return
    end if
    call c_f_pointer(pointer, characters, [c_strlen(pointer)])
    allocate (character(size(characters)) :: text)
    do i = 1, size(characters)
      text(i:i) = characters(i)
    end do
  end subroutine

  ! Reports the outcome of a C function.
  recursive subroutine check(succeeded, stat, errmsg)
    logical, intent(in) :: succeeded
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: message
    if (present(stat)) stat = 0
    if (succeeded) return
    call from_c(c_error(), message)
    call fail(message, stat, errmsg)
  end subroutine

  recursive subroutine mismatch(self, what, expected, given, stat, errmsg)
    class(oribi_kernel), intent(in) :: self
    character(*), intent(in) :: what
    integer(c_size_t), intent(in) :: expected, given
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: function
    character(80) :: counts
    call from_c(c_name(self%handle), function)
    write (counts, "(i0, a, i0)") expected, ", but the call has ", given
    call fail("the number of " // what // " of `" // function // "` is " // trim(counts), stat, errmsg)
  end subroutine

  recursive subroutine unfit(self, array_name, length, n, stat, errmsg)
    class(oribi_kernel), intent(in) :: self
    type(c_ptr), intent(in) :: array_name
    integer(c_size_t), intent(in) :: length, n
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: array, first
    character(20) :: digits(2)
    call from_c(array_name, array)
    if (length == absent) then
      call fail("the array for `" // array // "` is not allocated or associated", stat, errmsg)
    else if (length == misplaced) then
      call fail("this compiler cannot pass the component for `" // array // "` directly; " // &
                "name it first, as in `associate (x => nodes%x)`", stat, errmsg)
    else
      call from_c(c_output_name(self%handle, 0_c_size_t), first)
      write (digits, "(i0)") length, n
      call fail("the arrays differ in length: " // trim(digits(1)) // " for `" // array // "`, " // &
                trim(digits(2)) // " for `" // first // "`", stat, errmsg)
    end if
  end subroutine

  recursive subroutine fail(message, stat, errmsg)
    character(*), intent(in) :: message
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (.not. present(stat)) then
      write (error_unit, "(a)") message
      flush (error_unit)
      error stop 1
    end if
    stat = 1
    if (present(errmsg)) errmsg = message
  end subroutine
