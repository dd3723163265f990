set(device records.h shadows.h report.cl origins.cl memory.cl trail.cl watcher.cl unset.cl touch.cl
           groups.cl copies.cl images.cl division.cl numbers.cl)
list(TRANSFORM device PREPEND ${PROJECT_SOURCE_DIR}/src/device/)
embed(device_code "${device}" -DRESERVE_NAMES=ON)
sources_in(rewrite .)
add_executable(clsan-rewrite ${rewrite} device_code.c)
target_link_libraries(clsan-rewrite clsan-formats libclang)
install(TARGETS clsan-rewrite DESTINATION lib/clsan)
