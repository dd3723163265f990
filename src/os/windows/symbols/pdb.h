/* What the system's DbgHelp knows of a module: its PDB, or else what it exports. */
#pragma once
#include "os/symbols.h"

#include <stdbool.h>

/* Has DbgHelp take the module to be at `base`, and gives the handle for the others; or NULL. */
void *read_pdb(const char *module, uint64_t base);

/* As os_symbolise. It gives false and does nothing if the address has no line. */
bool visit_pdb(void *pdb, uint64_t address, os_visitor *visit, void *data);

/* The name of what starts at the address, until the next call; or NULL. */
const char *name_in_pdb(void *pdb, uint64_t address);

struct os_variable static_in_pdb(void *pdb, uint64_t address);
