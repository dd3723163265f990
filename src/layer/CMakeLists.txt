sources_in(layer . ../solver)
add_library(clsan-layer MODULE ${layer})
target_link_libraries(clsan-layer clsan-formats ${CMAKE_DL_LIBS})
# Its thread and its exit handler outlive a loader that is closed.
target_link_options(clsan-layer PRIVATE -Wl,-z,nodelete -Wl,-Bsymbolic-functions)
# A driver may need a newer libgcc than the system's, and must be free to load its own.
target_link_options(clsan-layer PRIVATE -static-libgcc)
install(TARGETS clsan-layer DESTINATION lib/clsan)
