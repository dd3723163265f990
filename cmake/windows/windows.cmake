# What a build for Windows needs, from the folder that scripts/windows-libraries has filled.
set(system windows)
set(libraries ${CMAKE_FIND_ROOT_PATH})
enable_language(RC)
include_directories(SYSTEM ${libraries}/include)
set(CMAKE_SHARED_MODULE_PREFIX "")
add_compile_definitions(_WIN32_WINNT=0x0A00)
# Wine's DbgHelp reads no later DWARF.
add_compile_options($<$<COMPILE_LANGUAGE:C>:-gdwarf-4>)
# GCC would hold these to the formats of Microsoft's old library, but MinGW links its own.
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-fno-builtin-printf;-fno-builtin-fprintf;-fno-builtin-snprintf>")
# A stack is as large as on Linux. The same sources give the same bytes.
add_link_options(-static-libgcc LINKER:--stack,8388608,--no-insert-timestamp)

# Makes a target of these files. MinGW links to a DLL with no import library.
function(add_target name)
    list(TRANSFORM ARGN PREPEND ${libraries}/)
    add_library(${name} INTERFACE)
    target_link_libraries(${name} INTERFACE ${ARGN})
endfunction()

add_target(jansson lib/libjansson.a)
add_target(xxhash lib/libxxhash.a)
add_target(regex lib/libtre.a)
add_target(opencl lib/libOpenCL.a)
add_target(dwarf bin/libdwarf.dll)
include(cmake/clang.cmake)
target_link_libraries(libclang INTERFACE ${libraries}/bin/libclang.dll)

function(find_application_libraries)
    add_target(exif bin/libexif.dll)
    add_target(jpeg lib/libjpeg.a)
    add_target(png lib/libpng.a lib/libz.a)
    add_target(sndfile bin/sndfile.dll)
    add_target(tiff lib/libtiff.a lib/libjpeg.a lib/libz.a)
    put_beside(bin ${dlls}/libexif.dll ${dlls}/sndfile.dll ${dlls}/vcruntime140.dll)
endfunction()

# Our own programs have a manifest. A checked program's is its own affair.
add_library(manifest OBJECT cmake/windows/manifest.rc)
target_include_directories(manifest PRIVATE cmake/windows)
function(add_program name)
    add_executable(${name} ${ARGN} $<TARGET_OBJECTS:manifest>)
endfunction()

# Windows looks for a program's DLLs beside it, so the build folder has them there too.
function(put_beside folder)
    file(COPY ${ARGN} DESTINATION ${PROJECT_BINARY_DIR}/${folder})
    install(FILES ${ARGN} DESTINATION ${folder})
endfunction()

set(dlls ${libraries}/bin)
put_beside(lib/clsan ${dlls}/libclang.dll ${dlls}/libdwarf.dll ${dlls}/msvcp140.dll
           ${dlls}/vcruntime140.dll ${dlls}/vcruntime140_1.dll)
put_beside(bin ${dlls}/libdwarf.dll)
put_beside(lib/clsan/include ${CLSAN_CLANG_HEADERS}/opencl-c-base.h ${CLSAN_CLANG_HEADERS}/opencl-c.h)
