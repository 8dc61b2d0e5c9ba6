! Each MPI rank fills its part of a mesh with layered materials, on several OpenMP threads, as SeisSol
! does in the ImpalaJIT thesis. The materials come from a file, and are then compared, in value and in
! time, with the same ones compiled in.
!
!   mpirun -np 4 layered_mesh materials.oribi
program layered_mesh
  use, intrinsic :: iso_fortran_env, only: error_unit, dp => real64
  use mpi_f08
  use omp_lib
  use oribi
  implicit none

  ! Each rank has a slab of side**3 elements. The whole is a cube of 30 km, cut along x.
  integer, parameter :: side = 128, elements = side**3
  real(dp), parameter :: extent = 30e3_dp

  ! SeisSol's layouts: barycentre(xyz, element) and material(element, property).
  real(dp), allocatable, target :: barycentre(:, :), material(:, :)
  character(4096) :: path
  integer :: rank, ranks, provided

  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  if (command_argument_count() /= 1) call abort_with("usage: layered_mesh FILE")
  call get_command_argument(1, path)

  call make_mesh()
  if (rank == 0) print "(3(i0, a))", ranks, " ranks of ", omp_get_max_threads(), " threads and ", elements, " elements"
  call compare("fault_zone")
  call compare("crust")
  call MPI_Finalize()

contains

  ! All that an application needs. The threads share one kernel.
  subroutine fill_from_file(name)
    character(*), intent(in) :: name
    type(oribi_kernel) :: kernel
    character(2000) :: message
    integer :: stat, first, last

    call kernel%load(path, name, "outputs=rho:mu:lambda", stat, message)
    if (stat /= 0) call abort_with(trim(message))
    !$omp parallel private(first, last)
    call my_share(first, last)
    call kernel%eval([oribi_in(barycentre(1, first:last)), oribi_in(barycentre(2, first:last)), &
                      oribi_in(barycentre(3, first:last))], &
                     [oribi_out(material(first:last, 1)), oribi_out(material(first:last, 2)), &
                      oribi_out(material(first:last, 3))])
    !$omp end parallel
    call kernel%free()
  end subroutine

  subroutine fill_compiled_in(name)
    character(*), intent(in) :: name
    integer :: first, last
    !$omp parallel private(first, last)
    call my_share(first, last)
    if (name == "fault_zone") then
      call fault_zone(first, last, barycentre, material)
    else
      call crust(first, last, barycentre, material)
    end if
    !$omp end parallel
  end subroutine

  subroutine fault_zone(first, last, xyz, values)
    integer, intent(in) :: first, last
    real(dp), intent(in) :: xyz(3, elements)
    real(dp), intent(inout) :: values(elements, 3)
    integer :: i
    do i = first, last
      if (xyz(2, i) < -800) then
        values(i, :) = elastic(2670.0_dp, 3248.0_dp, 5626.0_dp)
      else if (xyz(2, i) <= 800) then
        values(i, :) = elastic(2670.0_dp, 2165.0_dp, 3750.0_dp)
      else
        values(i, :) = elastic(2670.0_dp, 3464.0_dp, 6000.0_dp)
      end if
    end do
  end subroutine

  subroutine crust(first, last, xyz, values)
    integer, intent(in) :: first, last
    real(dp), intent(in) :: xyz(3, elements)
    real(dp), intent(inout) :: values(elements, 3)
    real(dp) :: depth, rho, vs
    integer :: i
    do i = first, last
      depth = -xyz(3, i)
      if (depth < 500) then
        rho = 1900; vs = 600 + 1.2_dp * depth
      else if (depth < 4e3_dp) then
        rho = 2400; vs = 1800 + 0.25_dp * depth
      else if (depth < 12e3_dp) then
        rho = 2700; vs = 3100 + 0.03_dp * depth
      else if (depth < 27e3_dp) then
        rho = 2900; vs = 3600 + 0.01_dp * depth
      else
        rho = 3300; vs = 4450
      end if
      values(i, :) = elastic(rho, vs, 1.75_dp * vs)
    end do
  end subroutine

  pure function elastic(rho, vs, vp) result(rho_mu_lambda)
    real(dp), intent(in) :: rho, vs, vp
    real(dp) :: rho_mu_lambda(3)
    rho_mu_lambda = [rho, rho * vs**2, rho * vp**2 - 2 * (rho * vs**2)]
  end function

  subroutine compare(name)
    character(*), intent(in) :: name
    real(dp), allocatable :: expected(:, :)
    real(dp) :: clock(3), best(2)
    integer :: turn

    call fill_compiled_in(name)
    allocate (expected, source=material)
    material = 0
    call fill_from_file(name)
    if (.not. all(material == expected)) call abort_with(name // " differs from the compiled-in material")

    ! CPU time of all threads, which for Oribi includes reading and compiling the file.
    best = huge(best)
    do turn = 1, 20
      call cpu_time(clock(1))
      call fill_compiled_in(name)
      call cpu_time(clock(2))
      call fill_from_file(name)
      call cpu_time(clock(3))
      best = min(best, clock(2:3) - clock(1:2))
    end do
    call MPI_Allreduce(MPI_IN_PLACE, best, 2, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
    if (rank == 0) print "(2a, 2(f5.2, a), f4.2)", name, ": identical; for each rank, compiled in ", &
      1e3_dp * best(1) / ranks, " ms, Oribi ", 1e3_dp * best(2) / ranks, " ms, ratio ", best(2) / best(1)
  end subroutine

  subroutine make_mesh()
    integer :: i, cell(3)
    allocate (barycentre(3, elements), material(elements, 3))
    !$omp parallel do private(cell)
    do i = 1, elements
      cell = mod((i - 1) / [1, side, side**2], side)
      barycentre(:, i) = extent * [(rank + (cell(1) + 0.5_dp) / side) / ranks - 0.5_dp, &
                                   (cell(2) + 0.5_dp) / side - 0.5_dp, -(cell(3) + 0.5_dp) / side]
    end do
  end subroutine

  subroutine my_share(first, last)
    integer, intent(out) :: first, last
    integer :: share
    share = (elements - 1) / omp_get_num_threads() + 1
    first = omp_get_thread_num() * share + 1
    last = min(first + share - 1, elements)
  end subroutine

  subroutine abort_with(message)
    character(*), intent(in) :: message
    write (error_unit, "(a)") message
    call MPI_Abort(MPI_COMM_WORLD, 1)
  end subroutine

end program
