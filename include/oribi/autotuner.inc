! Part of oribi.f90: the choice of a version at run time. Versions count from 1.

  ! Errors are measured against `reference`. `settings` is a text such as "sizes=64:4096".
  recursive subroutine start(self, reference, settings, stat, errmsg)
    class(oribi_autotuner), intent(inout) :: self
    type(oribi_kernel), intent(in) :: reference
    character(*), intent(in), optional :: settings
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: c_settings
    type(c_ptr) :: handle
    call to_c(settings, c_settings)
    handle = c_autotuner(reference%handle, c_settings)
    call check(c_associated(handle), stat, errmsg)
    if (.not. c_associated(handle)) return
    call self%free()
    self%handle = handle
  end subroutine

  ! `figures` is what is known of the version, as in "time=2e-9,error=0", and `knobs` are the host's own,
  ! as in "block=64". No other thread may use the autotuner meanwhile.
  recursive subroutine add_version(self, kernel, figures, knobs, stat, errmsg)
    class(oribi_autotuner), intent(inout) :: self
    type(oribi_kernel), intent(in) :: kernel
    character(*), intent(in), optional :: figures, knobs
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: c_figures, c_knobs
    call to_c(figures, c_figures)
    call to_c(knobs, c_knobs)
    call check(c_add_version(self%handle, kernel%handle, c_figures, c_knobs) == 0, stat, errmsg)
  end subroutine

  ! Adds all versions of a tuning file in the same way.
  recursive subroutine add_tuned(self, path, options, stat, errmsg)
    class(oribi_autotuner), intent(inout) :: self
    character(*), intent(in) :: path
    character(*), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: c_options
    call to_c(options, c_options)
    call check(c_add_tuned(self%handle, trim(path) // c_null_char, c_options) == 0, stat, errmsg)
  end subroutine

  ! States an objective and ranked constraints, as in "minimise time; error <= 1e-4".
  recursive subroutine set_goal(self, goal, stat, errmsg)
    class(oribi_autotuner), intent(in) :: self
    character(*), intent(in) :: goal
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_set_goal(self%handle, trim(goal) // c_null_char) == 0, stat, errmsg)
  end subroutine

  ! The version that a call on so many points would run now.
  recursive integer function choice(self, points)
    class(oribi_autotuner), intent(in) :: self
    integer, intent(in) :: points
    choice = int(c_choice(self%handle, int(points, c_size_t))) + 1
  end function

  ! The value of one of the host's knobs in a version, or NaN.
  recursive real(c_double) function knob(self, version, name)
    class(oribi_autotuner), intent(in) :: self
    integer, intent(in) :: version
    character(*), intent(in) :: name
    knob = c_knob(self%handle, int(version - 1, c_size_t), trim(name) // c_null_char)
  end function

  ! What is now believed of a version for calls on so many points, or NaN.
  recursive real(c_double) function figure(self, version, points, metric)
    class(oribi_autotuner), intent(in) :: self
    integer, intent(in) :: version, points
    character(*), intent(in) :: metric
    figure = c_figure(self%handle, int(version - 1, c_size_t), int(points, c_size_t), trim(metric) // c_null_char)
  end function

  ! Hands in what the host has measured of a version.
  recursive subroutine report(self, version, points, metric, value, stat, errmsg)
    class(oribi_autotuner), intent(in) :: self
    integer, intent(in) :: version, points
    character(*), intent(in) :: metric
    real(c_double), intent(in) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_report(self%handle, int(version - 1, c_size_t), int(points, c_size_t), &
                        trim(metric) // c_null_char, value) == 0, stat, errmsg)
  end subroutine
