# The drop-in, under the names that ImpalaJIT's LLVM variant uses.
include("${CMAKE_CURRENT_LIST_DIR}/../impalajit/impalajitConfig.cmake")
if(NOT TARGET llvm::impalajit)
  add_library(llvm::impalajit INTERFACE IMPORTED)
  set_target_properties(llvm::impalajit PROPERTIES INTERFACE_LINK_LIBRARIES impalajit::impalajit)
endif()
