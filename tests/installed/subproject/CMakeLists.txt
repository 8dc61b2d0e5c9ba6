# A project that builds Oribi along with itself. FetchContent does that through add_subdirectory.
cmake_minimum_required(VERSION 3.16)
project(host C Fortran)
enable_testing()

get_filename_component(checkout ../../.. ABSOLUTE)
include(FetchContent)
FetchContent_Declare(oribi SOURCE_DIR "${checkout}")
FetchContent_MakeAvailable(oribi)

function(add_program name source library)
  add_executable(${name} "${checkout}/${source}")
  target_link_libraries(${name} ${library})
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY "${checkout}/examples")
endfunction()

add_program(static examples/hello/hello.c oribi::oribi)
add_program(shared examples/hello/hello.c oribi::shared)
add_program(fortran examples/hello/hello.f90 oribi::fortran)
add_program(drop_in tests/installed/impalajit/functions.c impalajit::impalajit)
set_tests_properties(drop_in PROPERTIES WORKING_DIRECTORY "${PROJECT_BINARY_DIR}")
