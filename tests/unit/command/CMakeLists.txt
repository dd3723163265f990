add_unit_test(base SOURCES base.c LIBRARIES clsan-common)
