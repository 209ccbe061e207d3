cmake_minimum_required(VERSION 3.21)
project(Kernels LANGUAGES CXX)

find_package(Foothill REQUIRED)

# A library of kernels. Its users can include aclrtlaunch_leaky_relu.h.
add_library(kernels STATIC)
foothill_add_kernels(kernels leaky_relu.cpp)

add_executable(by_name by_name.cpp)
target_link_libraries(by_name PRIVATE kernels)

# A file with <<<>>> is Ascend C too.
add_executable(on_stream)
foothill_add_kernels(on_stream on_stream.asc)
target_link_libraries(on_stream PRIVATE kernels)
