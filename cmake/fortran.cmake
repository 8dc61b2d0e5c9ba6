# Defines oribi::fortran, if Fortran is enabled. A compiled module suits only the compiler that made
# it, so the module ships as source and is built with the project that uses it.
function(oribi_add_fortran_module source)
  if(NOT CMAKE_Fortran_COMPILER_LOADED OR TARGET oribi::fortran)
    return()
  endif()
  if(NOT TARGET oribi_fortran)
    set(modules "${CMAKE_CURRENT_BINARY_DIR}/oribi-modules")
    add_library(oribi_fortran STATIC EXCLUDE_FROM_ALL "${source}")
    set_target_properties(oribi_fortran PROPERTIES
      Fortran_MODULE_DIRECTORY "${modules}" POSITION_INDEPENDENT_CODE ON)
    target_include_directories(oribi_fortran INTERFACE "${modules}")
    target_link_libraries(oribi_fortran PRIVATE oribi::oribi)
  endif()
  add_library(oribi::fortran ALIAS oribi_fortran)
endfunction()
