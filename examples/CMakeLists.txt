# Compiles the examples with the project's warnings, and shows them to clang-tidy. The tests build
# them again as a user would, against the installed SDK.
add_library(examples OBJECT five_operators.cpp vendor_style/two_streams.cpp)
target_link_libraries(examples PRIVATE foothill_private)
