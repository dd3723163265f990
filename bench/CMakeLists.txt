add_executable(bench bench.c workloads.c)
target_link_libraries(bench opencl m)

add_executable(calls calls.c)
target_link_libraries(calls opencl)
