/* Finds the object of a pointer that has been through memory or an integer. */
#pragma once
#include "rewrite/lower/access.h"

/* Adds the steps that find it, and gives the access the provenance that they fill in. */
void find_object(struct body *body, struct ir *steps, struct access *access);
