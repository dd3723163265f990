# What a wheel has beside its Python modules: all that src/ installs, in the package's folder.
# CLSAN_BUILT may name a build folder that has the programs already.
if(CLSAN_BUILT)
    load_cache(${CLSAN_BUILT} READ_WITH_PREFIX "" CLSAN_CLANG_HEADERS)
    install(SCRIPT ${CLSAN_BUILT}/src/cmake_install.cmake)
else()
    include(cmake/linux.cmake)
    add_subdirectory(src)
endif()

# The rewriter takes the library of the Python package `libclang`, which comes with no headers.
install(FILES ${CLSAN_CLANG_HEADERS}/opencl-c-base.h ${CLSAN_CLANG_HEADERS}/opencl-c.h
        DESTINATION lib/clsan/include)
install(CODE [[
    set(rewriter "${CMAKE_INSTALL_PREFIX}/lib/clsan/clsan-rewrite")
    execute_process(COMMAND patchelf --print-needed "${rewriter}" OUTPUT_VARIABLE needed
                    COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCH "libclang[^\n]*" libclang "${needed}")
    execute_process(COMMAND patchelf --replace-needed ${libclang} libclang.so "${rewriter}"
                    COMMAND_ERROR_IS_FATAL ANY)
    execute_process(COMMAND patchelf --set-rpath "$ORIGIN/../../../clang/native" "${rewriter}"
                    COMMAND_ERROR_IS_FATAL ANY)
]])
