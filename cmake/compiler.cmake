# Options for every target.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${FOOTHILL_WARNINGS_AS_ERRORS})

# Without contraction, an expression rounds the same way on every target.
add_compile_options(-Wall -Wextra -Wshadow -Wno-psabi -ffp-contract=off -fno-semantic-interposition
                    -fno-plt)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict) # It misfires on std::string: GCC bug 105329.
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  # GCC clears small structs with `rep stos`, whose start-up was a tenth of a small call's time.
  add_compile_options(-mstringop-strategy=libcall)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  # With clang, Highway 1.0.7 builds its NEON target only if AES is on. No kernel uses AES, so the
  # processor need not have it. Unlike -march, this leaves the builder's other choices alone.
  add_compile_options("SHELL:-Xclang -target-feature -Xclang +aes")
  # NEON is the version of a formula that is compiled last, and only the first one's constants are
  # read.
  add_compile_options(-Wno-unused-const-variable)
endif()
add_compile_definitions(FOOTHILL_ALL_SIMD_TARGETS=$<BOOL:${FOOTHILL_ALL_SIMD_TARGETS}>)

if(FOOTHILL_SANITIZE)
  add_compile_options(-fsanitize=${FOOTHILL_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${FOOTHILL_SANITIZE})
endif()
