/* The DWARF in a module's file, which MinGW's compilers write and Microsoft's DbgHelp cannot read.
 * Addresses are as the file has them. */
#pragma once
#include "os/symbols.h"

#include <stdbool.h>

struct dwarf;

/* NULL if it has none, which the other functions take too. It takes over the stream. */
struct dwarf *read_dwarf(int stream);

/* As os_symbolise, for an address in the function with that symbol, which may be NULL. It gives
 * false and does nothing if the address has no line. */
bool visit_dwarf(struct dwarf *dwarf, uint64_t address, const char *symbol, os_visitor *visit,
                 void *data);

struct os_variable static_in_dwarf(struct dwarf *dwarf, uint64_t address);

/* `place` counts from the frame's canonical address. */
struct os_variable local_in_dwarf(struct dwarf *dwarf, uint64_t address, int64_t place);
