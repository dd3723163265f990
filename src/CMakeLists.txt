# Only os/ and inject/ ask for more than ISO C, whose next edition has strdup.
set(CMAKE_C_EXTENSIONS OFF)
add_compile_options(-Werror=implicit-function-declaration)
add_compile_definitions(_ISOC2X_SOURCE CLSAN_VERSION="${PROJECT_VERSION}" CL_TARGET_OPENCL_VERSION=300)
include_directories(. ../include)
install(FILES ../include/clsan.h DESTINATION include)

# The command finds its parts at ../lib/clsan, in the build folder and when installed.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/clsan)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/clsan)

function(sources_in variable)
    list(TRANSFORM ARGN APPEND /*.c)
    file(GLOB_RECURSE found CONFIGURE_DEPENDS ${ARGN})
    set(${variable} ${found} PARENT_SCOPE)
endfunction()

# Makes NAME.c, which holds the files as the string NAME, or with -DAS_TABLE=ON as a table.
function(embed name files)
    add_custom_command(OUTPUT ${name}.c DEPENDS ${files} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake VERBATIM
                       COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DOUTPUT=${name}.c "-DINPUTS=${files}"
                               ${ARGN} -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
endfunction()

# Makes the library clsan-FOLDER of the sources in that folder, less those in its subfolders.
function(add_folder folder)
    cmake_parse_arguments(PARSE_ARGV 1 its "" "" "SOURCES;LIBRARIES")
    file(GLOB found CONFIGURE_DEPENDS ${folder}/*.c)
    add_library(clsan-${folder} STATIC ${found} ${its_SOURCES})
    target_link_libraries(clsan-${folder} PUBLIC ${its_LIBRARIES})
endfunction()

# Makes one of the programs of protocol/programs.h.
function(add_part name)
    cmake_parse_arguments(PARSE_ARGV 1 its "" "" "SOURCES;LIBRARIES")
    add_program(${name} ${its_SOURCES})
    target_link_libraries(${name} ${its_LIBRARIES})
    install(TARGETS ${name} DESTINATION lib/clsan)
endfunction()

# What all processes share, from the bottom.
foreach(folder os/${system} inject/${system})
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
        add_subdirectory(${folder})
    endif()
endforeach()
add_folder(base LIBRARIES clsan-os jansson xxhash)
set(codes ${PROJECT_SOURCE_DIR}/docs/error-codes.md ${PROJECT_SOURCE_DIR}/cmake/error_codes.cmake)
add_custom_command(OUTPUT error_codes.c DEPENDS ${codes} VERBATIM
                   COMMAND ${CMAKE_COMMAND} -DPAGE=${PROJECT_SOURCE_DIR}/docs/error-codes.md
                           -DOUTPUT=error_codes.c -P ${PROJECT_SOURCE_DIR}/cmake/error_codes.cmake)
add_folder(finding SOURCES error_codes.c LIBRARIES clsan-base)
add_folder(capture LIBRARIES clsan-base)
file(GLOB profiles CONFIGURE_DEPENDS limits/shipped/*.txt)
embed(shipped_profiles "${profiles}" -DAS_TABLE=ON)
add_folder(limits SOURCES shipped_profiles.c LIBRARIES clsan-base)
add_folder(protocol LIBRARIES clsan-capture clsan-finding m)
add_folder(diagnostics LIBRARIES clsan-protocol clsan-limits)

add_subdirectory(layer)
add_subdirectory(rewrite)

# The command, from the bottom.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/kinds/*.md)
embed(kind_pages "${pages}" -DAS_TABLE=ON)
set(page head.html page.css body.html format.js findings.js source.js times.js end.html)
list(TRANSFORM page PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/report/page/)
embed(report_page "${page}")
sources_in(python_places report/python)
add_folder(report SOURCES ${python_places} kind_pages.c report_page.c LIBRARIES clsan-protocol clsan-os-symbols m)
add_folder(trace LIBRARIES clsan-protocol)
add_folder(supervise LIBRARIES clsan-report clsan-trace)

add_folder(advice LIBRARIES clsan-supervise)
embed(speeds_code ${CMAKE_CURRENT_SOURCE_DIR}/advice/program/speeds.cl)
add_part(clsan-speeds SOURCES advice/program/main.c speeds_code.c LIBRARIES opencl)

add_folder(debug LIBRARIES clsan-supervise)
add_part(clsan-debugger SOURCES debug/program/main.c debug/program/prompt.c LIBRARIES clsan-debug)
# Windows' console edits a line itself.
if(TARGET edit)
    target_sources(clsan-debugger PRIVATE debug/program/libedit.c)
    target_link_libraries(clsan-debugger edit)
else()
    target_sources(clsan-debugger PRIVATE debug/program/console.c)
endif()

# An exported capture carries the launcher's own text.
set(launcher launch.h launch.c)
list(TRANSFORM launcher PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/compare/replayer/)
embed(launcher_code "${launcher}")
add_folder(compare SOURCES compare/replayer/plan.c launcher_code.c LIBRARIES clsan-debug)
sources_in(replayer compare/replayer)
add_part(clsan-replay SOURCES ${replayer} LIBRARIES clsan-capture opencl)

add_folder(doctor LIBRARIES clsan-supervise)
add_part(clsan-self-test SOURCES doctor/program/main.c LIBRARIES clsan-os opencl)

add_part(clsan-lint SOURCES lint/main.c LIBRARIES clsan-diagnostics)

sources_in(cli cli)
add_program(clsan ${cli})
target_link_libraries(clsan clsan-advice clsan-compare clsan-doctor clsan-limits)
set_target_properties(clsan PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS clsan DESTINATION bin)
