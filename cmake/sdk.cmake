# What `cmake --install` lays out. Nothing in it holds an absolute path, so it can be moved.
include(CMakePackageConfigHelpers)

install(TARGETS ascendcl nnopbase opapi ascendc acl_op_compiler EXPORT Foothill LIBRARY DESTINATION lib64)
install(TARGETS foothill npu-smi RUNTIME DESTINATION bin)
install(TARGETS foothill-kernel-compiler RUNTIME DESTINATION libexec)
install(DIRECTORY python/launcher DESTINATION libexec PATTERN __pycache__ EXCLUDE)
install(DIRECTORY include/ ${FOOTHILL_GENERATED}/include/ DESTINATION include)
install(FILES cmake/sdk/set_env.sh DESTINATION .)
install(FILES LICENSE DESTINATION share/doc/foothill)
install(DIRECTORY DESTINATION opp/vendors)
install(FILES cmake/sdk/FoothillKernels.cmake cmake/sdk/ascendc.cmake DESTINATION lib64/cmake/Foothill)

write_basic_package_version_file(FoothillConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT Foothill NAMESPACE Foothill:: FILE FoothillTargets.cmake
        DESTINATION lib64/cmake/Foothill)
# CMake on Debian and Ubuntu does not look in lib64.
foreach(folder lib64 share)
  install(FILES cmake/sdk/FoothillConfig.cmake ${PROJECT_BINARY_DIR}/FoothillConfigVersion.cmake
          DESTINATION ${folder}/cmake/Foothill)
endforeach()

foreach(folder tools/tikicpulib/lib/cmake share/cmake/tikicpulib)
  install(FILES cmake/sdk/tikicpulibConfig.cmake DESTINATION ${folder})
endforeach()

install(DIRECTORY cmake/sdk/ASC DESTINATION share/cmake)
install(CODE "set(foothill_processor ${CMAKE_SYSTEM_PROCESSOR})")
install(SCRIPT cmake/sdk/vendor_paths.cmake)
if(SKBUILD)
  install(SCRIPT cmake/sdk/without_links.cmake)
endif()
