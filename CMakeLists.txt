cmake_minimum_required(VERSION 3.20)
project(clsan VERSION 0.1.0 LANGUAGES C)

if(NOT (CMAKE_SYSTEM_NAME STREQUAL "Linux" OR MINGW) OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
    message(FATAL_ERROR "clsan needs 64-bit Linux; `make windows` there builds it for Windows")
endif()

option(CLSAN_WERROR "Treat the compiler's warnings as errors" OFF)
option(CLSAN_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(CLSAN_SANITIZE_THREADS "Build with ThreadSanitizer" OFF)
option(CLSAN_TESTS "Build the programs that the tests run" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# An installed rewriter must still find a libclang that is outside the usual folders.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
add_compile_options(-Wall -Wextra $<$<BOOL:${CLSAN_WERROR}>:-Werror>)

# A target with the property UNSANITIZED is loaded into processes that have no sanitizer's runtime.
if(CLSAN_SANITIZE OR CLSAN_SANITIZE_THREADS)
    set(sanitizers "$<IF:$<BOOL:${CLSAN_SANITIZE}>,address$<COMMA>undefined,thread>")
    set(sanitized "$<NOT:$<BOOL:$<TARGET_PROPERTY:UNSANITIZED>>>")
    add_compile_options("$<${sanitized}:-fsanitize=${sanitizers};-fno-sanitize-recover=all>")
    add_link_options("$<${sanitized}:-fsanitize=${sanitizers}>")
endif()

# pip is building a wheel.
if(SKBUILD)
    include(cmake/wheel.cmake)
    return()
endif()

if(WIN32)
    include(cmake/windows/windows.cmake)
    add_subdirectory(src)
    return()
endif()

include(cmake/linux.cmake)
add_subdirectory(src)
add_subdirectory(apps)
add_subdirectory(demo)
add_subdirectory(bench)
if(CLSAN_TESTS)
    add_subdirectory(tests)
endif()
include(cmake/package.cmake)
