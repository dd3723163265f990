add_compile_definitions(_GNU_SOURCE)

sources_in(preload preload)
file(GLOB shared CONFIGURE_DEPENDS ../*.c)
add_library(clsan-preload MODULE ${preload} loader/inspect.c ${shared})
# A driver may need a newer libgcc than the system's, and must be free to load its own.
target_link_options(clsan-preload PRIVATE -static-libgcc)

add_library(clsan-audit MODULE loader/audit.c loader/inspect.c loader/static_tls.c)
add_library(clsan-loader MODULE loader/shim.c)
target_link_options(clsan-loader PRIVATE -Wl,-soname,libOpenCL.so.1 -Wl,-z,nodelete
                    -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/loader/versions.map)

foreach(guest clsan-preload clsan-audit clsan-loader)
    target_link_libraries(${guest} ${CMAKE_DL_LIBS} Threads::Threads)
    set_target_properties(${guest} PROPERTIES UNSANITIZED ON)
    install(TARGETS ${guest} DESTINATION lib/clsan)
endforeach()
