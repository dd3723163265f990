find_target(cmocka cmocka)

# add_unit_test(NAME SOURCES file... [LIBRARIES library...]) makes the cmocka program unit/NAME.
function(add_unit_test name)
    cmake_parse_arguments(PARSE_ARGV 1 unit "" "" "SOURCES;LIBRARIES")
    add_executable(unit-${name} ${unit_UNPARSED_ARGUMENTS} ${unit_SOURCES})
    target_include_directories(unit-${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_compile_definitions(unit-${name} PRIVATE CL_TARGET_OPENCL_VERSION=300)
    target_link_libraries(unit-${name} ${unit_LIBRARIES} cmocka)
    set_target_properties(unit-${name} PROPERTIES OUTPUT_NAME ${name}
                          RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/unit/bin)
    set_property(GLOBAL APPEND PROPERTY unit_tests ${name})
endfunction()

file(GLOB areas CONFIGURE_DEPENDS unit/*/CMakeLists.txt)
foreach(area ${areas})
    get_filename_component(folder ${area} DIRECTORY)
    add_subdirectory(${folder})
endforeach()
get_property(unit_tests GLOBAL PROPERTY unit_tests)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/unit/list.txt "${unit_tests}")

# The tests build the cases themselves. This holds the correct builds to the project's warnings.
file(GLOB cases CONFIGURE_DEPENDS cases/*/*/host.c)
add_library(cases OBJECT ${cases} example.c blocks.c)
target_include_directories(cases PRIVATE cases)
target_compile_definitions(cases PRIVATE FIXED)

add_subdirectory(driver)
