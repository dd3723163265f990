add_executable(tomography tomography.c)
target_link_libraries(tomography opencl m)
target_compile_options(tomography PRIVATE -g)
