# A project that asks for Foothill by name.
#
#     cmake -S examples/find_package -B build/find_package -DCMAKE_PREFIX_PATH="$PWD/build/sdk"
#     cmake --build build/find_package && build/find_package/five_operators
cmake_minimum_required(VERSION 3.14)
project(FiveOperators CXX)

find_package(Foothill 0.1 REQUIRED)

add_executable(five_operators ../five_operators.cpp)
target_link_libraries(five_operators PRIVATE Foothill::Foothill)
