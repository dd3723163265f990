/* Questions about DWARF's entries, for which libdwarf has only the parts. What is missing or
 * damaged is NULL, 0 or false. */
#pragma once
#include <libdwarf/dwarf.h>
#include <libdwarf/libdwarf.h>
#include <stdbool.h>
#include <stdint.h>

/* For a Dwarf_Die that is freed at the end of its scope. */
#define ENTRY_FREED __attribute__((cleanup(free_entry)))
void free_entry(Dwarf_Die *entry);

Dwarf_Die entry_at(Dwarf_Debug debug, Dwarf_Off offset);
Dwarf_Die first_child(Dwarf_Die parent);

/* Frees `entry`. */
Dwarf_Die next_sibling(Dwarf_Debug debug, Dwarf_Die entry);

#define EACH_CHILD(child, debug, parent)                           \
    for (Dwarf_Die child ENTRY_FREED = first_child(parent); child; \
         child = next_sibling(debug, child))

Dwarf_Half tag_of(Dwarf_Die entry);
Dwarf_Off offset_of(Dwarf_Die entry);

/* These two also look in the entries that it is an instance or the definition of. */
const char *string_in(Dwarf_Debug debug, Dwarf_Die entry, Dwarf_Half name);
uint64_t number_in(Dwarf_Debug debug, Dwarf_Die entry, Dwarf_Half name);

/* Whether the entry's code has the address. `base` is its unit's DW_AT_low_pc. */
bool has_address(Dwarf_Debug debug, Dwarf_Die entry, Dwarf_Addr base, Dwarf_Addr address);

/* A location that is one operation. */
struct location {
    Dwarf_Small operation;
    Dwarf_Unsigned operand;
};

struct location location_in(Dwarf_Die entry, Dwarf_Half name);

/* The size of the entry's type; or 0 if an object of that type may be larger. */
uint64_t size_of(Dwarf_Debug debug, Dwarf_Die entry);
