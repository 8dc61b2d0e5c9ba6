# Defines easi::easi, Oribi's drop-in for easi.
include("${CMAKE_CURRENT_LIST_DIR}/../oribi/oribiTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/easiTargets.cmake")
