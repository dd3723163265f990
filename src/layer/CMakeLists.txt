sources_in(layer . ../solver)
sources_in(rules api)
list(FILTER layer EXCLUDE REGEX "/layer/(entry.c|client.c|api/[^/]*)$")
# Most is a library, for unit tests to link too. Nothing refers to the rules, which add themselves,
# so the linker would not take them from one.
embed(inside_python ${CMAKE_CURRENT_SOURCE_DIR}/python/inside.py)
add_library(clsan-layer-parts STATIC inside_python.c ${layer})
target_link_libraries(clsan-layer-parts PUBLIC clsan-diagnostics)
add_library(clsan-layer MODULE entry.c client.c ${rules})
target_link_libraries(clsan-layer clsan-layer-parts)
# Its thread and its exit handler outlive a loader that is closed.
target_link_options(clsan-layer PRIVATE "$<$<PLATFORM_ID:Linux>:LINKER:-z,nodelete,-Bsymbolic-functions>")
# A driver may need a newer libgcc than the system's, and must be free to load its own.
target_link_options(clsan-layer PRIVATE -static-libgcc)
install(TARGETS clsan-layer DESTINATION lib/clsan)
