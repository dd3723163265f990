# Installation and the Debian package. The programs are installed where they are defined.

# The man page and the completions come from the command's own table of options.
function(describe file option)
    set(path ${PROJECT_BINARY_DIR}/share/${file})
    get_filename_component(folder ${file} DIRECTORY)
    add_custom_command(OUTPUT ${path} DEPENDS clsan
                       COMMAND ${CMAKE_COMMAND} -E make_directory share/${folder}
                       COMMAND ${CMAKE_COMMAND} -E env --unset=CLSAN_OPTIONS $<TARGET_FILE:clsan>
                               ${option} > ${path})
    install(FILES ${path} DESTINATION share/${folder})
    set(descriptions ${descriptions} ${path} PARENT_SCOPE)
endfunction()

describe(man/man1/clsan.1 --man-page)
describe(bash-completion/completions/clsan --completion=bash)
describe(zsh/vendor-completions/_clsan --completion=zsh)
describe(fish/vendor_completions.d/clsan.fish --completion=fish)
add_custom_target(descriptions ALL DEPENDS ${descriptions})

install(FILES README.md LICENSE DESTINATION share/doc/clsan)
install(DIRECTORY docs DESTINATION share/doc/clsan)
install(FILES demo/tomography.c demo/faulty.cl demo/fixed.cl DESTINATION share/doc/clsan/demo)

# dpkg-shlibdeps finds the libraries. The rewriter also reads Clang's headers.
find_program(DPKG_QUERY dpkg-query)
if(DPKG_QUERY)
    execute_process(COMMAND ${DPKG_QUERY} --search ${CLSAN_CLANG_HEADERS}/opencl-c-base.h
                    OUTPUT_VARIABLE owner ERROR_QUIET)
    string(REGEX MATCH "^[^:]+" CPACK_DEBIAN_PACKAGE_DEPENDS "${owner}")
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The clsan project" CACHE STRING "The Debian package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "sanitizer for OpenCL programs")
set(CPACK_PACKAGE_DESCRIPTION
    "Runs an unmodified OpenCL program on its real device, and names each fault\nat its line.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cvise, gdb")
include(CPack)
