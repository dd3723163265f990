# A twin gets only the definitions that it needs, in the order that it needs them: see emit/library.h.
file(GLOB_RECURSE device CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/device/*.h *.cl)
embed(device_code "${device}" -DRESERVE_NAMES=ON)

sources_in(rewrite . ../solver)
list(FILTER rewrite EXCLUDE REGEX "/main\\.c$")
add_library(clsan-rewriter STATIC ${rewrite} device_code.c)
target_link_libraries(clsan-rewriter PUBLIC clsan-diagnostics PRIVATE libclang)

add_program(clsan-rewrite main.c)
target_link_libraries(clsan-rewrite clsan-rewriter)
install(TARGETS clsan-rewrite DESTINATION lib/clsan)
