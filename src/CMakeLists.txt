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

sources_in(common base finding session)
add_library(clsan-common STATIC ${common})
target_link_libraries(clsan-common PUBLIC PkgConfig::JANSSON PkgConfig::XXHASH Threads::Threads)

# Makes NAME.c, which holds the files as the string NAME.
function(embed name files)
    add_custom_command(OUTPUT ${name}.c DEPENDS ${files} ../cmake/embed.cmake VERBATIM
                       COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DOUTPUT=${name}.c "-DINPUTS=${files}"
                               ${ARGN} -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
endfunction()

set(device records.h shadows.h report.cl origins.cl memory.cl trail.cl watcher.cl unset.cl touch.cl
           groups.cl copies.cl images.cl division.cl numbers.cl)
list(TRANSFORM device PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/device/)
embed(device_code "${device}" -DRESERVE_NAMES=ON)
sources_in(rewrite rewrite)
add_executable(clsan-rewrite ${rewrite} device_code.c)
target_link_libraries(clsan-rewrite clsan-common libclang)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/kinds/*.md)
embed(kind_pages "${pages}")
set(page head.html page.css body.html format.js findings.js source.js times.js end.html)
list(TRANSFORM page PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/report/page/)
embed(report_page "${page}")
sources_in(command command report advice)
add_executable(clsan ${command} kind_pages.c report_page.c)
target_link_libraries(clsan clsan-common PkgConfig::DW)
target_compile_definitions(clsan PRIVATE CLSAN_CLANG="${CLSAN_CLANG}")
set_target_properties(clsan PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

sources_in(layer layer proof)
add_library(clsan-layer MODULE ${layer})
target_link_libraries(clsan-layer clsan-common ${CMAKE_DL_LIBS})
# Its thread and its exit handler outlive a loader that is closed.
target_link_options(clsan-layer PRIVATE -Wl,-z,nodelete -Wl,-Bsymbolic-functions)

sources_in(preload preload)
add_library(clsan-preload MODULE ${preload})
add_library(clsan-audit MODULE loader/audit.c)
add_library(clsan-loader MODULE loader/shim.c)
target_link_options(clsan-loader PRIVATE -Wl,-soname,libOpenCL.so.1 -Wl,-z,nodelete
                    -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/loader/versions.map)
foreach(guest clsan-preload clsan-audit clsan-loader)
    target_link_libraries(${guest} ${CMAKE_DL_LIBS} Threads::Threads)
    set_target_properties(${guest} PROPERTIES UNSANITIZED ON)
endforeach()

# A driver may need a newer libgcc than the system's, and must be free to load its own.
foreach(unwinder clsan-layer clsan-preload)
    target_link_options(${unwinder} PRIVATE -static-libgcc)
endforeach()

add_executable(clsan-trial trial/trial.c)
target_link_libraries(clsan-trial PkgConfig::OPENCL)

embed(speeds_code ${CMAKE_CURRENT_SOURCE_DIR}/speeds/speeds.cl)
add_executable(clsan-speeds speeds/speeds.c speeds_code.c)
target_link_libraries(clsan-speeds PkgConfig::OPENCL)

include(triage.cmake)

install(TARGETS clsan DESTINATION bin)
install(TARGETS clsan-speeds DESTINATION lib/clsan)
install(TARGETS clsan-rewrite clsan-trial clsan-layer clsan-preload clsan-audit clsan-loader
        DESTINATION lib/clsan)
