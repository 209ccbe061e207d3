add_library(bench_helper MODULE helper.cc)
target_link_libraries(bench_helper PRIVATE operator_calls OpenMP::OpenMP_CXX)
