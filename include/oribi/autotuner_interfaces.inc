! Part of oribi.f90: the autotuner's functions in oribi.h.

  interface
    type(c_ptr) function c_autotuner(reference, settings) bind(c, name="oribi_autotune")
      import
      type(c_ptr), value :: reference
      character(kind=c_char), intent(in) :: settings(*)
    end function

    integer(c_int) function c_add_version(tuner, kernel, figures, knobs) bind(c, name="oribi_add_version")
      import
      type(c_ptr), value :: tuner, kernel
      character(kind=c_char), intent(in) :: figures(*), knobs(*)
    end function

    integer(c_int) function c_add_tuned(tuner, path, options) bind(c, name="oribi_add_tuned")
      import
      type(c_ptr), value :: tuner
      character(kind=c_char), intent(in) :: path(*), options(*)
    end function

    integer(c_int) function c_set_goal(tuner, goal) bind(c, name="oribi_set_goal")
      import
      type(c_ptr), value :: tuner
      character(kind=c_char), intent(in) :: goal(*)
    end function

    integer(c_size_t) function c_choice(tuner, n) bind(c, name="oribi_choice")
      import
      type(c_ptr), value :: tuner
      integer(c_size_t), value :: n
    end function

    real(c_double) function c_knob(tuner, version, knob) bind(c, name="oribi_knob")
      import
      type(c_ptr), value :: tuner
      integer(c_size_t), value :: version
      character(kind=c_char), intent(in) :: knob(*)
    end function

    real(c_double) function c_figure(tuner, version, n, metric) bind(c, name="oribi_figure")
      import
      type(c_ptr), value :: tuner
      integer(c_size_t), value :: version, n
      character(kind=c_char), intent(in) :: metric(*)
    end function

    integer(c_int) function c_report(tuner, version, n, metric, value) bind(c, name="oribi_report")
      import
      type(c_ptr), value :: tuner
      integer(c_size_t), value :: version, n
      character(kind=c_char), intent(in) :: metric(*)
      real(c_double), value :: value
    end function
  end interface
