foreach(name batches byte_set planner schedule selection shadow_plans variants)
    add_unit_test(${name} SOURCES ${name}.c fixture.c LIBRARIES clsan-layer-parts)
endforeach()
