! oribi.f90. With an argument, it fails without `stat`.
program test_kernel
  use, intrinsic :: iso_c_binding
  use oribi
  implicit none
  integer, parameter :: dp = c_double
  character(*), parameter :: source = "line(x, y) { return 2 * x + y; }" // &
    "both(x, y) -> (sum, difference) { sum = x + y; difference = x - y; }" // &
    "powers(x) -> (square, cube) { square = x^2; cube = x^3; }"
  character(*), parameter :: typo = "f(depth) { return 3 * depht; }"
  type(oribi_kernel) :: line, both
  character(300) :: message
  integer :: stat

  if (command_argument_count() > 0) call line%compile(typo)
  call line%compile(source, "line    ")
  call both%compile(source, function="both", options="math=strict")
  call describes_itself()
  call takes_plain_arrays()
  call takes_sections_and_components()
  call evaluates_single_points()
  call serves_many_threads()
  call reports_failures()

contains

  subroutine check(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    if (condition) return
    print *, "failed: ", what
    error stop 2
  end subroutine

  subroutine check_failure(text)
    character(*), intent(in) :: text
    call check(stat /= 0 .and. index(message, text) > 0, text // " in " // trim(message))
  end subroutine

  subroutine describes_itself()
    type(oribi_kernel) :: kernel
    character(100) :: path
    integer :: unit
    call check(both%name() == "both" .and. both%input_count() == 2 .and. both%output_count() == 2, "counts")
    call check(both%input_name(2) == "y" .and. both%output_name(2) == "difference", "names")
    call check(len(both%input_name(0)) == 0 .and. len(both%output_name(3)) == 0, "names beyond the ends")
    call check(c_associated(both%c_handle()) .and. index(oribi_version(), ".") > 1, "handle and version")

    path = "two dots.oribi"
    open (newunit=unit, file=path)
    write (unit, "(a)") "f() { return 0.5.0; }"
    close (unit)
    message = "untouched"
    call kernel%load(path, options="isa=interp", stat=stat, errmsg=message)
    call check(stat == 0 .and. message == "untouched", "success")
    call check(kernel%isa() == "interp" .and. len(kernel%fallback()) == 0, "target")
    call check(kernel%warning_count() == 1 .and. index(kernel%warning(1), "two dots.oribi:1:") > 0, "warning")
    call kernel%free()
  end subroutine

  subroutine takes_plain_arrays()
    type(oribi_kernel) :: kernel
    real(dp) :: xy(0:2, 2), columns(3, 2), rows(2, 3), one(3)
    xy = reshape([1, 2, 3, 10, 20, 30], [3, 2])
    call line%eval(xy, one)
    call check(all(one == [12, 24, 36]), "rank 2 to rank 1")
    call both%eval(xy, columns)
    call check(all(columns == reshape([11, 22, 33, -9, -18, -27], [3, 2])), "columns")
    call both%eval(transpose(xy), rows, dim=2)
    call check(all(rows == transpose(columns)), "rows")
    call both%eval(xy(1:0, :), columns(1:0, :))

    call kernel%compile(source, "powers")
    call kernel%eval(xy(2:0:-1, 1), columns)
    call check(all(columns == reshape([9, 4, 1, 27, 8, 1], [3, 2])), "rank 1 to rank 2")
    call kernel%compile(source, "powers", "outputs=cube")
    call kernel%eval(xy(:, 1) + 1, one)
    call check(all(one == [8, 27, 64]), "an expression to rank 1")
    call kernel%free()
  end subroutine

  subroutine takes_sections_and_components()
    type :: node
      real(dp) :: x
      real(c_float) :: y
      real(dp) :: sum
    end type
    type(node), target :: nodes(3)
    real(dp), target :: x(-1:4)
    real(c_float), allocatable, target :: floats(:)
    x = [1, 2, 3, 4, 5, 6]
    allocate (floats(3))
    call line%eval([oribi_in(x(4:0:-2)), oribi_in(0.5)], [oribi_out(floats)])
    call check(all(floats == [12.5, 8.5, 4.5]), "a section to floats")
    call line%eval([oribi_in(x), oribi_in(1.0_dp)], [oribi_out(x)])
    call check(all(x == [3, 5, 7, 9, 11, 13]), "in place")

    nodes = [node(1, 10, 0), node(2, 20, 0), node(3, 30, 0)]
    associate (x => nodes%x, y => nodes%y, sum => nodes%sum)
      call both%eval([oribi_in(x), oribi_in(y)], [oribi_out(sum), oribi_out(floats)])
    end associate
    call check(all(nodes%sum == [11, 22, 33]) .and. all(floats == [-9, -18, -27]), "components")

    ! Passed directly, a component is right or refused, as the compiler allows.
    call line%eval([oribi_in(nodes(2:2)%y), oribi_in(0.0)], [oribi_out(floats(:1))], stat, message)
    if (stat == 0) call check(floats(1) == 40, "a direct component")
    if (stat /= 0) call check_failure("the component for `x`")
    call line%eval([oribi_in(1.0), oribi_in(0.0)], [oribi_out(nodes%sum)], stat, message)
    call check(all(nodes%x == [1, 2, 3]) .and. (stat == 0 .eqv. all(nodes%sum == 2)), "a direct component as output")

    deallocate (floats)
    call line%eval([oribi_in(1.0), oribi_in(0.0)], [oribi_out(floats)], stat, message)
    call check_failure("the array for `line` is not allocated")
  end subroutine

  subroutine evaluates_single_points()
    abstract interface
      real(c_double) function of_two(x, y) bind(c)
        import
        real(c_double), value :: x, y
      end function
    end interface
    procedure(of_two), pointer :: plain
    real(dp) :: results(2)
    call both%eval_point([5.0_dp, 3.0_dp], results)
    call check(all(results == [8, 2]), "a point")
    call c_f_procpointer(line%scalar(), plain)
    call check(plain(3.0_dp, 1.0_dp) == 7, "a plain function")
  end subroutine

  subroutine serves_many_threads()
    real(dp) :: xy(100, 2), results(100)
    integer :: i
    !$omp parallel do num_threads(8) private(xy, results)
    do i = 1, 10000
      xy = i
      call line%eval(xy, results)
      if (any(results /= 3 * i)) error stop 2
    end do
  end subroutine

  subroutine reports_failures()
    real(dp) :: xy(3, 2), two(2), three(3)
    real(dp), target :: a(2), b(3)
    xy = 0
    call line%compile(typo, stat=stat, errmsg=message)
    call check_failure("did you mean `depth`")
    call line%load("missing.oribi", stat=stat, errmsg=message)
    call check_failure("missing.oribi")
    call check(line%name() == "line", "a failure keeps the kernel")

    call line%eval(xy, two, stat=stat, errmsg=message)
    call check_failure("3 for `x`, 2 for `line`")
    call both%eval([oribi_in(1.0), oribi_in(2.0)], [oribi_out(a), oribi_out(b)], stat, message)
    call check_failure("3 for `difference`, 2 for `sum`")
    call line%eval(xy, two, dim=2, stat=stat, errmsg=message)
    call check_failure("the number of inputs of `line` is 2, but the call has 3")
    call both%eval(xy, three, stat=stat, errmsg=message)
    call check_failure("the number of outputs of `both` is 2, but the call has 1")
    call line%eval(xy, three, dim=3, stat=stat, errmsg=message)
    call check_failure("`dim` must be 1 or 2")
    call check(.not. c_associated(both%scalar(stat, message)), "no plain function")
    call check_failure("outputs=sum")

    call line%free()
    call line%free()
    call line%eval(xy, three, stat=stat, errmsg=message)
    call check_failure("has been freed")
  end subroutine

end program
