# Given to llama.cpp as CMAKE_PROJECT_llama.cpp_INCLUDE. Most of its build time goes to optimising
# code that computes nothing, so that is turned down. ggml and all its back ends keep their flags.
function(optimise_less level)
  foreach(target IN LISTS ARGN)
    if(TARGET ${target})
      target_compile_options(${target} PRIVATE ${level})
    endif()
  endforeach()
endfunction()
cmake_language(DEFER CALL optimise_less -O1 llama test-backend-ops llama-perplexity-impl)
cmake_language(DEFER CALL optimise_less -O0 llama-common cpp-httplib llama-bench-impl
               llama-completion-impl llama-quantize-impl)
