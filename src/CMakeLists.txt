add_compile_definitions(_GNU_SOURCE CLSAN_VERSION="${PROJECT_VERSION}" CL_TARGET_OPENCL_VERSION=300)
include_directories(.)

# The command finds its parts at ../lib/clsan, in the build folder and when installed.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/clsan)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/clsan)

function(sources_in variable)
    list(TRANSFORM ARGN APPEND /*.c)
    file(GLOB_RECURSE found CONFIGURE_DEPENDS ${ARGN})
    set(${variable} ${found} PARENT_SCOPE)
endfunction()

sources_in(common base finding protocol os)
add_library(clsan-common STATIC ${common})
target_link_libraries(clsan-common PUBLIC PkgConfig::JANSSON PkgConfig::XXHASH Threads::Threads)

# Makes NAME.c, which holds the files as the string NAME.
function(embed name files)
    add_custom_command(OUTPUT ${name}.c DEPENDS ${files} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake VERBATIM
                       COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DOUTPUT=${name}.c "-DINPUTS=${files}"
                               ${ARGN} -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
endfunction()

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/kinds/*.md)
embed(kind_pages "${pages}")
set(page head.html page.css body.html format.js findings.js source.js times.js end.html)
list(TRANSFORM page PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/report/page/)
embed(report_page "${page}")
sources_in(command cli supervise report advice)
add_executable(clsan ${command} kind_pages.c report_page.c)
target_link_libraries(clsan clsan-common PkgConfig::DW)
target_compile_definitions(clsan PRIVATE CLSAN_CLANG="${CLSAN_CLANG}")
set_target_properties(clsan PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_subdirectory(layer)
add_subdirectory(rewrite)

sources_in(preload inject/preload)
add_library(clsan-preload MODULE ${preload})
add_library(clsan-audit MODULE inject/loader/audit.c)
add_library(clsan-loader MODULE inject/loader/shim.c)
target_link_options(clsan-loader PRIVATE -Wl,-soname,libOpenCL.so.1 -Wl,-z,nodelete
                    -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/inject/loader/versions.map)
foreach(guest clsan-preload clsan-audit clsan-loader)
    target_link_libraries(${guest} ${CMAKE_DL_LIBS} Threads::Threads)
    set_target_properties(${guest} PROPERTIES UNSANITIZED ON)
endforeach()

# A driver may need a newer libgcc than the system's, and must be free to load its own.
target_link_options(clsan-preload PRIVATE -static-libgcc)

add_executable(clsan-trial trial/trial.c)
target_link_libraries(clsan-trial PkgConfig::OPENCL)

embed(speeds_code ${CMAKE_CURRENT_SOURCE_DIR}/speeds/speeds.cl)
add_executable(clsan-speeds speeds/speeds.c speeds_code.c)
target_link_libraries(clsan-speeds PkgConfig::OPENCL)

file(GLOB profiles CONFIGURE_DEPENDS limits/shipped/*.txt)
embed(shipped_profiles "${profiles}")
file(GLOB formats CONFIGURE_DEPENDS capture/*.c diagnostics/*.c limits/*.c)
add_library(clsan-formats STATIC ${formats} shipped_profiles.c)
target_link_libraries(clsan-formats PUBLIC clsan-common)

# An exported capture carries the launcher's own text.
set(launcher compare/launcher/launch.h compare/launcher/launch.c)
list(TRANSFORM launcher PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
embed(launcher_code "${launcher}")
file(GLOB replay CONFIGURE_DEPENDS compare/*.c)
target_sources(clsan PRIVATE ${replay} launcher_code.c)

add_executable(clsan-replay compare/program/main.c compare/launcher/launch.c compare/plan.c compare/modes.c)
add_executable(clsan-lint lint/program/main.c)
target_link_libraries(clsan-replay PkgConfig::OPENCL)
target_link_libraries(clsan m)
foreach(user clsan clsan-replay clsan-lint)
    target_link_libraries(${user} clsan-formats)
endforeach()

install(TARGETS clsan-replay clsan-lint DESTINATION lib/clsan)

install(TARGETS clsan DESTINATION bin)
install(TARGETS clsan-speeds DESTINATION lib/clsan)
install(TARGETS clsan-trial clsan-preload clsan-audit clsan-loader
        DESTINATION lib/clsan)
