# Each file here is a program. They make twins in their own process, and need no driver.
add_library(rewrite-support STATIC support/kernels.c support/main.c)
target_include_directories(rewrite-support PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(rewrite-support PUBLIC clsan-rewriter cmocka)

file(GLOB programs CONFIGURE_DEPENDS *.c)
foreach(program ${programs})
    get_filename_component(name ${program} NAME_WE)
    add_unit_test(rewrite-${name} SOURCES ${program} LIBRARIES rewrite-support)
endforeach()

add_executable(index-bounds tools/index_bounds.c)
target_link_libraries(index-bounds rewrite-support)
set_target_properties(index-bounds PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
