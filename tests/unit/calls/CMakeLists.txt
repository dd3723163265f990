foreach(name boxes clocks dispatcher transfers)
    add_unit_test(${name} SOURCES ${name}.c LIBRARIES clsan-layer-parts)
endforeach()
