# The zip. The programs and their DLLs are installed where they are defined.
install(FILES README.md LICENSE DESTINATION .)
install(DIRECTORY docs DESTINATION .)
install(FILES demo/tomography.c demo/faulty.cl demo/fixed.cl DESTINATION demo)
# It keeps its lines, which name the source beside it.
target_compile_options(tomography PRIVATE -fdebug-prefix-map=${PROJECT_SOURCE_DIR}/demo/=
                       -fdebug-prefix-map=${PROJECT_BINARY_DIR}/demo=.)
install(PROGRAMS $<TARGET_FILE:tomography> DESTINATION demo)
install(DIRECTORY python/clsan DESTINATION python PATTERN __pycache__ EXCLUDE)
install(DIRECTORY ${libraries}/licences DESTINATION .)
install(FILES cmake/windows/libraries.txt DESTINATION licences RENAME README.txt)

set(CPACK_GENERATOR ZIP)
set(CPACK_PACKAGE_FILE_NAME clsan-${PROJECT_VERSION}-windows-x64)
# Windows unpacks a zip into a folder of the zip's name.
set(CPACK_INCLUDE_TOPLEVEL_DIRECTORY OFF)
set(CPACK_STRIP_FILES ON)
include(CPack)
