# The applications: plain OpenCL programs that use nothing of src/.
find_application_libraries()

file(GLOB shared CONFIGURE_DEPENDS common/*.c files/*.c sound/*.c)
add_library(apps-common STATIC ${shared} common/system/${system}.c)
target_include_directories(apps-common PUBLIC .)
target_compile_definitions(apps-common PUBLIC _GNU_SOURCE _FILE_OFFSET_BITS=64 CL_TARGET_OPENCL_VERSION=120
                           PRIVATE VERSION="${PROJECT_VERSION}")
target_link_libraries(apps-common PUBLIC opencl exif jpeg png sndfile tiff m)
# Each application loads only the libraries of the formats that it takes.
target_link_options(apps-common INTERFACE LINKER:--as-needed)

# Makes cl-NAME from the folder NAME. Each FILE.cl there becomes the string FILE_source.
function(application name)
    file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
    file(GLOB kernels CONFIGURE_DEPENDS ${name}/*.cl)
    set(embed ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
    foreach(kernel ${kernels})
        get_filename_component(stem ${kernel} NAME_WE)
        add_custom_command(OUTPUT ${stem}_source.c DEPENDS ${kernel} ${embed} VERBATIM
                           COMMAND ${CMAKE_COMMAND} -DNAME=${stem}_source -DOUTPUT=${stem}_source.c
                                   -DINPUTS=${kernel} -P ${embed})
        list(APPEND sources ${stem}_source.c)
    endforeach()
    add_program(cl-${name} ${sources})
    target_link_libraries(cl-${name} apps-common)
    set_target_properties(cl-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
    install(TARGETS cl-${name})
endfunction()

application(fft)
application(gray)
application(laplacian)
application(resample)
application(tomography)
application(vector)
