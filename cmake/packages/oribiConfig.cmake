# Defines oribi::oribi (static), oribi::shared and, if Fortran is enabled, oribi::fortran.
include("${CMAKE_CURRENT_LIST_DIR}/oribiTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/fortran.cmake")

get_target_property(oribi_INCLUDE_DIR oribi::oribi INTERFACE_INCLUDE_DIRECTORIES)
oribi_add_fortran_module("${oribi_INCLUDE_DIR}/oribi.f90")
