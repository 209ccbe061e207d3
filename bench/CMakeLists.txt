add_library(bench_helper MODULE helper.cc)
target_link_libraries(bench_helper PRIVATE operator_calls OpenMP::OpenMP_CXX)

add_executable(bench_checking checking.cc)
target_link_libraries(bench_checking PRIVATE foothill_private opapi)
# The loop that measures the processor's peak needs fused multiply-adds.
target_compile_options(bench_helper PRIVATE -ffp-contract=fast)
