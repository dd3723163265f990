file(GLOB sources CONFIGURE_DEPENDS *.c ../common/*.c)
list(FILTER sources EXCLUDE REGEX /symbols.c$)
add_library(clsan-os STATIC ${sources})
target_link_libraries(clsan-os PUBLIC regex)
# Nothing need refer to printing.c, which each program must have.
target_link_options(clsan-os INTERFACE $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:-uprint_as_utf8>)

# Apart, so that the readers of debug information stay out of the user's program.
file(GLOB readers CONFIGURE_DEPENDS symbols/*.c)
add_library(clsan-os-symbols STATIC symbols.c ${readers})
target_link_libraries(clsan-os-symbols PUBLIC clsan-os dwarf dbghelp supc++)
