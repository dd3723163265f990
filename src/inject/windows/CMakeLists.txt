file(GLOB sources CONFIGURE_DEPENDS *.c ../*.c)
add_library(clsan-inject MODULE ${sources})
target_link_libraries(clsan-inject clsan-os)
install(TARGETS clsan-inject DESTINATION lib/clsan)
