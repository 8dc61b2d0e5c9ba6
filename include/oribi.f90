! Oribi's Fortran 2008 interface. Compile this file with your program. See docs/embedding.md.
!
! `stat` and `errmsg` work as in ALLOCATE: `stat` is 0 on success, and `errmsg` changes only on failure.
! A failure without `stat` prints the message and stops the program.
!
! Procedures are recursive so that their variables are never static, and threads may call them at once.
module oribi
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none
  private
  public :: oribi_kernel, oribi_input, oribi_output, oribi_in, oribi_out, oribi_version
  public :: oribi_autotuner, oribi_function, oribi_batch_function, oribi_fault, oribi_failed_point

  ! The `stat` if some points met a fault. Their outputs are NaN, and all others have their results.
  integer, parameter :: oribi_fault = 2

  ! A compiled function, which any number of threads may call at once. It is a handle, as in MPI:
  ! copies name the same kernel, and one call of `free` ends it for all of them.
  type :: oribi_kernel
    private
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: compile, load, free
    procedure :: name, input_count, input_name, output_count, output_name
    procedure :: warning_count, warning, isa, fallback
    procedure :: eval_point, scalar, c_handle
    procedure, private :: eval_arrays, eval_1_1, eval_1_2, eval_2_1, eval_2_2
    generic :: eval => eval_arrays, eval_1_1, eval_1_2, eval_2_1, eval_2_2
    procedure :: declaration_count, declaration_name
    procedure :: bind_function, bind_batch_function, specialise, specialise_input
    procedure, private :: bind_double, bind_float, bind_integer, bind_logical, bind_array_1, bind_array_2, bind_array_3
    generic :: bind => bind_double, bind_float, bind_integer, bind_logical, bind_array_1, bind_array_2, bind_array_3
    procedure :: grid_bytes, grid_reads
    procedure, private :: bind_double_grid_1, bind_double_grid_2, bind_double_grid_3, bind_double_grid_4
    procedure, private :: bind_float_grid_1, bind_float_grid_2, bind_float_grid_3, bind_float_grid_4
    generic :: bind_grid => bind_double_grid_1, bind_double_grid_2, bind_double_grid_3, bind_double_grid_4
    generic :: bind_grid => bind_float_grid_1, bind_float_grid_2, bind_float_grid_3, bind_float_grid_4
  end type

  ! A kernel whose `eval` runs the version that suits the host's goal. See docs/autotuning.md.
  type, extends(oribi_kernel) :: oribi_autotuner
  contains
    procedure :: start, add_version, add_tuned, set_goal, choice, knob, figure, report
  end type

  ! Both oribi_input and oribi_output of oribi.h.
  type, bind(c) :: layout
    type(c_ptr) :: data
    integer(c_intptr_t) :: stride
    integer(c_int) :: type
  end type

  integer(c_int), parameter :: double_type = 0, float_type = 1
  ! In place of a size: one value for all points, or an array that cannot be used.
  integer(c_size_t), parameter :: repeated = -1, absent = -2, misplaced = -3

  ! The values of one parameter, from oribi_in.
  type :: oribi_input
    private
    type(layout) :: array
    integer(c_size_t) :: size
    real(c_double) :: value
  end type

  ! Room for the values of one output, from oribi_out.
  type :: oribi_output
    private
    type(layout) :: array
    integer(c_size_t) :: size
  end type

  ! Refers to an array or section of rank 1 with the TARGET or POINTER attribute, or takes one value
  ! for all points.
  interface oribi_in
    module procedure in_doubles, in_floats, in_double, in_float
  end interface

  ! Refers to an array or section of rank 1 with the TARGET or POINTER attribute.
  interface oribi_out
    module procedure out_doubles, out_floats
  end interface

  include "oribi/interfaces.inc"
  include "oribi/binding_interfaces.inc"
  include "oribi/autotuner_interfaces.inc"

contains

  ! Compiles a function of a text. `function` may be left out where there is only one. `options` is a
  ! text such as "isa=avx2,math=fast". Success frees the kernel that `self` had; failure keeps it.
  recursive subroutine compile(self, source, function, options, stat, errmsg)
    class(oribi_kernel), intent(inout) :: self
    character(*), intent(in) :: source
    character(*), intent(in), optional :: function, options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call create(self, .false., source, function, options, stat, errmsg)
  end subroutine

  ! As compile, for the text of a file.
  recursive subroutine load(self, path, function, options, stat, errmsg)
    class(oribi_kernel), intent(inout) :: self
    character(*), intent(in) :: path
    character(*), intent(in), optional :: function, options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call create(self, .true., path, function, options, stat, errmsg)
  end subroutine

  recursive subroutine create(self, is_path, origin, function, options, stat, errmsg)
    class(oribi_kernel), intent(inout) :: self
    logical, intent(in) :: is_path
    character(*), intent(in) :: origin
    character(*), intent(in), optional :: function, options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: c_origin, c_function, c_options
    type(c_ptr) :: handle
    call to_c(origin, c_origin)
    call to_c(function, c_function)
    call to_c(options, c_options)
    if (is_path) then
      handle = c_load(c_origin, c_function, c_options)
    else
      handle = c_compile(c_origin, c_function, c_options)
    end if
    call check(c_associated(handle), stat, errmsg)
    if (.not. c_associated(handle)) return
    call self%free()
    self%handle = handle
  end subroutine

  recursive subroutine free(self)
    class(oribi_kernel), intent(inout) :: self
    call c_free(self%handle)
    self%handle = c_null_ptr
  end subroutine

  ! Evaluates arrays of either precision and any stride. Outputs may overlap inputs.
  !   call kernel%eval([oribi_in(x), oribi_in(xyz(2, :)), oribi_in(time)], [oribi_out(height)])
  recursive subroutine eval_arrays(self, inputs, outputs, stat, errmsg)
    class(oribi_kernel), intent(in) :: self
    type(oribi_input), intent(in), target :: inputs(:)
    type(oribi_output), intent(in) :: outputs(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(layout) :: from(size(inputs)), to(size(outputs))
    integer(c_size_t) :: n
    integer :: i

    if (.not. c_associated(self%handle)) then
      call fail("the kernel has not been compiled, or has been freed", stat, errmsg)
      return
    else if (size(inputs) /= self%input_count()) then
      call mismatch(self, "inputs", c_input_count(self%handle), size(inputs, kind=c_size_t), stat, errmsg)
      return
    else if (size(outputs) /= self%output_count()) then
      call mismatch(self, "outputs", c_output_count(self%handle), size(outputs, kind=c_size_t), stat, errmsg)
      return
    end if

    n = outputs(1)%size
    do i = 1, size(outputs)
      to(i) = outputs(i)%array
      if (outputs(i)%size /= n .or. n < 0) then
        call unfit(self, c_output_name(self%handle, i - 1_c_size_t), outputs(i)%size, n, stat, errmsg)
        return
      end if
    end do
    do i = 1, size(inputs)
      from(i) = inputs(i)%array
      if (inputs(i)%size == repeated) then
        from(i)%data = c_loc(inputs(i)%value)
      else if (inputs(i)%size /= n) then
        call unfit(self, c_input_name(self%handle, i - 1_c_size_t), inputs(i)%size, n, stat, errmsg)
        return
      end if
    end do
    call check_evaluation(c_eval(self%handle, n, from, to), stat, errmsg)
  end subroutine

  ! The next four evaluate arrays of doubles, without TARGET. One of rank 1 is a single input or output.
  ! In one of rank 2 the points run along the dimension `dim`: 1 by default, and 2 for xyz(3, n).
  recursive subroutine eval_1_1(self, inputs, outputs, stat, errmsg)
    class(oribi_kernel), intent(in) :: self
    real(c_double), intent(in), target :: inputs(:)
    real(c_double), intent(inout), target :: outputs(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call eval_arrays(self, [in_doubles(inputs)], [out_doubles(outputs)], stat, errmsg)
  end subroutine

  recursive subroutine eval_1_2(self, inputs, outputs, dim, stat, errmsg)
    class(oribi_kernel), intent(in) :: self
    real(c_double), intent(in), target :: inputs(:)
    real(c_double), intent(inout), target :: outputs(:, :)
    integer, intent(in), optional :: dim
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: along
    if (.not. is_dimension(dim, along, stat, errmsg)) return
    call eval_arrays(self, [in_doubles(inputs)], out_lines(outputs, along), stat, errmsg)
  end subroutine

  recursive subroutine eval_2_1(self, inputs, outputs, dim, stat, errmsg)
    class(oribi_kernel), intent(in) :: self
    real(c_double), intent(in), target :: inputs(:, :)
    real(c_double), intent(inout), target :: outputs(:)
    integer, intent(in), optional :: dim
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: along
    if (.not. is_dimension(dim, along, stat, errmsg)) return
    call eval_arrays(self, in_lines(inputs, along), [out_doubles(outputs)], stat, errmsg)
  end subroutine

  recursive subroutine eval_2_2(self, inputs, outputs, dim, stat, errmsg)
    class(oribi_kernel), intent(in) :: self
    real(c_double), intent(in), target :: inputs(:, :)
    real(c_double), intent(inout), target :: outputs(:, :)
    integer, intent(in), optional :: dim
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: along
    if (.not. is_dimension(dim, along, stat, errmsg)) return
    call eval_arrays(self, in_lines(inputs, along), out_lines(outputs, along), stat, errmsg)
  end subroutine

  ! Evaluates one point: one value for each input and each output.
  recursive subroutine eval_point(self, inputs, outputs, stat, errmsg)
    class(oribi_kernel), intent(in) :: self
    real(c_double), intent(in) :: inputs(:)
    real(c_double), intent(inout), target :: outputs(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(oribi_input) :: from(size(inputs))
    type(oribi_output) :: to(size(outputs))
    integer :: i
    do i = 1, size(inputs)
      from(i) = in_double(inputs(i))
    end do
    do i = 1, size(outputs)
      to(i) = out_doubles(outputs(i:i))
    end do
    call eval_arrays(self, from, to, stat, errmsg)
  end subroutine

  ! A kernel with one output, as a plain function for c_f_procpointer. Its interface is bind(c), with a
  ! `real(c_double), value` for each input. It is valid until `free`, and runs in the caller's
  ! floating-point state.
  recursive type(c_funptr) function scalar(self, stat, errmsg)
    class(oribi_kernel), intent(in) :: self
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    scalar = c_scalar(self%handle)
    call check(c_associated(scalar), stat, errmsg)
  end function

  ! For the C interface. The kernel stays this handle's.
  pure recursive type(c_ptr) function c_handle(self)
    class(oribi_kernel), intent(in) :: self
    c_handle = self%handle
  end function

  ! The counts are 0 before a kernel is compiled. Indices start at 1, and a text is empty beyond them.
  pure recursive integer function input_count(self)
    class(oribi_kernel), intent(in) :: self
    input_count = int(c_input_count(self%handle))
  end function

  pure recursive integer function output_count(self)
    class(oribi_kernel), intent(in) :: self
    output_count = int(c_output_count(self%handle))
  end function

  pure recursive integer function warning_count(self)
    class(oribi_kernel), intent(in) :: self
    warning_count = int(c_warning_count(self%handle))
  end function

  recursive function input_name(self, index) result(text)
    class(oribi_kernel), intent(in) :: self
    integer, intent(in) :: index
    character(:), allocatable :: text
    call from_c(c_input_name(self%handle, int(index - 1, c_size_t)), text)
  end function

  recursive function output_name(self, index) result(text)
    class(oribi_kernel), intent(in) :: self
    integer, intent(in) :: index
    character(:), allocatable :: text
    call from_c(c_output_name(self%handle, int(index - 1, c_size_t)), text)
  end function

  recursive function warning(self, index) result(text)
    class(oribi_kernel), intent(in) :: self
    integer, intent(in) :: index
    character(:), allocatable :: text
    call from_c(c_warning(self%handle, int(index - 1, c_size_t)), text)
  end function

  recursive function name(self) result(text)
    class(oribi_kernel), intent(in) :: self
    character(:), allocatable :: text
    call from_c(c_name(self%handle), text)
  end function

  ! The target that runs the kernel, such as "avx512" or "interp".
  recursive function isa(self) result(text)
    class(oribi_kernel), intent(in) :: self
    character(:), allocatable :: text
    call from_c(c_isa(self%handle), text)
  end function

  ! Why the interpreter runs the kernel, if that was not asked for; otherwise empty.
  recursive function fallback(self) result(text)
    class(oribi_kernel), intent(in) :: self
    character(:), allocatable :: text
    call from_c(c_fallback(self%handle), text)
  end function

  recursive function oribi_version() result(text)
    character(:), allocatable :: text
    call from_c(c_version(), text)
  end function

  include "oribi/arrays.inc"
  include "oribi/autotuner.inc"
  include "oribi/binding.inc"
  include "oribi/grids.inc"
  include "oribi/messages.inc"

end module
