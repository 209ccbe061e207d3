# Given to llama.cpp as CMAKE_PROJECT_llama.cpp_INCLUDE. Most of its build time goes to optimising
# code that computes nothing, so that is turned down. ggml and all its back ends keep their levels.
function(add_flag flag)
  foreach(target IN LISTS ARGN)
    if(TARGET ${target})
      target_compile_options(${target} PRIVATE ${flag})
    endif()
  endforeach()
endfunction()
cmake_language(DEFER CALL add_flag -O1 llama test-backend-ops llama-bench-impl
               llama-perplexity-impl)
cmake_language(DEFER CALL add_flag -O0 llama-common cpp-httplib llama-completion-impl
               llama-quantize-impl)
# For the source lines in checking mode's reports.
cmake_language(DEFER CALL add_flag -g1 ggml-cann)
