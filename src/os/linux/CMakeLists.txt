add_compile_definitions(_GNU_SOURCE)

file(GLOB sources CONFIGURE_DEPENDS *.c ../common/*.c)
list(FILTER sources EXCLUDE REGEX /symbols.c$)
add_library(clsan-os STATIC ${sources})
target_link_libraries(clsan-os PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

# Apart, so that libdw, and the C++ library that demangles, stay out of the user's program.
add_library(clsan-os-symbols STATIC symbols.c)
target_link_libraries(clsan-os-symbols PUBLIC dw -l:libstdc++.so.6)
