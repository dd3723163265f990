# Finds the headers of libclang 17 or later, and its OpenCL headers. They are the same on every system.
set(roots "")
foreach(version 19 20 21 18 17 22)
    list(APPEND roots /usr/lib/llvm-${version})
endforeach()
find_path(CLSAN_LLVM include/clang-c/Index.h PATHS ${roots} /usr /usr/local NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
          DOC "The folder in which Clang 17 or later is installed" REQUIRED)

# The headers are in a folder that is named after the version.
file(GLOB found ${CLSAN_LLVM}/lib*/clang/*/include/opencl-c-base.h)
list(FILTER found INCLUDE REGEX "/clang/(1[7-9]|[2-9][0-9])[.0-9]*/include/")
if(NOT found)
    message(FATAL_ERROR "${CLSAN_LLVM} has no opencl-c-base.h of Clang 17 or later")
endif()
list(GET found -1 found)
file(REAL_PATH ${found} found)
cmake_path(GET found PARENT_PATH found)
set(CLSAN_CLANG_HEADERS ${found} CACHE INTERNAL "")

add_library(libclang INTERFACE)
target_include_directories(libclang SYSTEM INTERFACE ${CLSAN_LLVM}/include)
target_compile_definitions(libclang INTERFACE CLSAN_CLANG_HEADERS="${CLSAN_CLANG_HEADERS}")
