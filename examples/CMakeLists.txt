# The example programs, built against an installed Oribi:
#   cmake -S examples -B build/examples -DCMAKE_PREFIX_PATH=PREFIX
#   cmake --build build/examples && ctest --test-dir build/examples
cmake_minimum_required(VERSION 3.16)
project(oribi_examples C CXX Fortran)

set(CMAKE_CXX_STANDARD 17)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(oribi 0.1 REQUIRED)
find_package(MPI REQUIRED COMPONENTS Fortran)
find_package(OpenMP REQUIRED COMPONENTS Fortran)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_executable(hello_c hello/hello.c)
add_executable(hello_cpp hello/hello.cpp)
add_executable(hello_fortran hello/hello.f90)
add_executable(shallow_water shallow_water/main.cpp)
add_executable(autotune autotune/main.cpp)
add_executable(host_mesh host_mesh/main.cpp)
add_executable(layered_mesh layered_mesh/layered_mesh.f90)
target_link_libraries(hello_c oribi::oribi)
target_link_libraries(hello_cpp oribi::oribi)
target_link_libraries(hello_fortran oribi::fortran)
target_link_libraries(shallow_water oribi::oribi)
target_link_libraries(autotune oribi::oribi)
target_link_libraries(host_mesh oribi::oribi)
target_link_libraries(layered_mesh oribi::fortran MPI::MPI_Fortran OpenMP::OpenMP_Fortran)

# The compiled-in scenarios get the best flags that leave their results as written.
foreach(program shallow_water layered_mesh)
  target_compile_options(${program} PRIVATE -O3 -fno-math-errno -fno-trapping-math -ffp-contract=off)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    target_compile_options(${program} PRIVATE -march=native -mprefer-vector-width=512)
  endif()
endforeach()

enable_testing()

function(expect name output)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "${output}" TIMEOUT 120)
endfunction()

expect(hello_c "^4.5 4.5 1.25\n$" hello_c)
expect(hello_cpp "^4.5 4.5 1.25\n$" hello_cpp)
expect(hello_fortran "^4.50 4.50 1.25\n$" hello_fortran)
expect(hello_python "^\\[4.5  4.5  1.25\\]\n$" "${Python3_EXECUTABLE}" hello/hello.py)

expect(dam_break "the solutions are identical" shallow_water compare shallow_water/dam_break.oribi)
expect(other_scenario "volume 1.67e\\+07 m.3, highest surface 0\\.[0-9]+ m\n$"
  shallow_water run shallow_water/shoaling_wave.oribi)
expect(other_solution "the scenario differs" shallow_water compare shallow_water/shoaling_wave.oribi)
expect(autotune "step 100: exact.*step 300: exact.*step 400: [a-z]+ .*step 500: exact" autotune)
expect(host_mesh "^104 of 8820 nodes lie in the basin. the mesh was asked about 1764\n$" host_mesh host_mesh/basin.oribi)
expect(layered_mesh "4 ranks of 2 threads.*fault_zone: identical.*crust: identical"
  "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} 4 $<TARGET_FILE:layered_mesh> layered_mesh/materials.oribi)
set_tests_properties(layered_mesh PROPERTIES ENVIRONMENT "OMP_NUM_THREADS=2;OMP_WAIT_POLICY=passive")
