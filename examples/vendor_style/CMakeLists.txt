# A project as one is written for the vendor's toolkit. It does not know of Foothill.
#
#     source build/sdk/set_env.sh
#     cmake -S examples/vendor_style -B build/vendor_style && cmake --build build/vendor_style
#     build/vendor_style/two_streams
cmake_minimum_required(VERSION 3.14)
project(TwoStreams CXX)

set(CMAKE_CXX_STANDARD 11)

add_executable(two_streams two_streams.cpp)
target_include_directories(two_streams PRIVATE
  $ENV{ASCEND_HOME_PATH}/include
  $ENV{ASCEND_HOME_PATH}/include/aclnn)
target_link_libraries(two_streams PRIVATE
  $ENV{ASCEND_HOME_PATH}/lib64/libascendcl.so
  $ENV{ASCEND_HOME_PATH}/lib64/libnnopbase.so
  $ENV{ASCEND_HOME_PATH}/lib64/libopapi.so)
