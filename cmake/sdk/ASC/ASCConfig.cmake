# find_package(ASC) lets project() or enable_language() name ASC, the language of .asc files. Its
# compiler is the SDK's bisheng.
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")

function(npu_op_package name)
  message(FATAL_ERROR "${name}: Foothill does not build operator packages with CMake. "
                      "Run `foothill build-op ${CMAKE_CURRENT_SOURCE_DIR}`.")
endfunction()
