# foothill_add_kernels(<target> <source>...)
#
# Adds Ascend C sources to an executable or a library. The target's files may then launch kernels
# with <<<>>>, and it and its users can include aclrtlaunch_<name>.h for each entry. If SOC_VERSION
# names a chip, the kernels are built for it, and run as it unless FOOTHILL_SOC says otherwise.
cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

function(foothill_add_kernels target)
  get_filename_component(tool "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../../libexec/foothill-kernel-compiler" ABSOLUTE)
  set(chip any)
  if(SOC_VERSION)
    set(chip "${SOC_VERSION}")
  endif()
  set(sources "")
  foreach(source IN LISTS ARGN)
    get_filename_component(source "${source}" ABSOLUTE)
    list(APPEND sources "${source}")
  endforeach()
  set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX)
  target_sources(${target} PRIVATE ${sources})
  set_property(TARGET ${target} APPEND PROPERTY FOOTHILL_KERNELS ${sources})

  get_target_property(is_set_up ${target} FOOTHILL_LAUNCHERS)
  if(is_set_up)
    return()
  endif()
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/include/${target}")
  set_target_properties(${target} PROPERTIES FOOTHILL_LAUNCHERS "${folder}"
                        CXX_COMPILER_LAUNCHER "${tool};compile;${chip}")
  set(kernels "$<TARGET_PROPERTY:${target},FOOTHILL_KERNELS>")
  set(folders "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  set(definitions "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_FLAGS}")
  add_custom_command(
    OUTPUT "${folder}/foothill_launchers.h"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND "${tool}" headers ${chip} "${folder}" "${CMAKE_CXX_COMPILER}" -std=gnu++17 ${flags}
            "$<TARGET_PROPERTY:${target},COMPILE_OPTIONS>" "-I$<JOIN:${folders},;-I>"
            "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>" -- "${kernels}"
    DEPENDS "${kernels}"
    DEPFILE "${folder}.d"
    COMMENT "Finding the kernel entries of ${target}"
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(${target} PRIVATE "${folder}/foothill_launchers.h")
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
  target_compile_features(${target} PUBLIC cxx_std_17)
  # Not target_link_libraries, whose two signatures cannot be mixed on one target.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES Foothill::ascendc)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES Foothill::ascendc)
endfunction()

cmake_policy(POP)
