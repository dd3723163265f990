/* A kernel's parameters, as the rewriter parsed them. */
#pragma once
#include "layer/objects/kernel.h"

/* The manifest's list, which lasts as long as the kernel; or NULL if it is not known. */
const json_t *parameters_of_json(struct kernel *kernel);

/* Makes sure that the parse assumed nothing wrong of the driver's macros. That takes a build, so it
 * is for just before an accusation. False if the parameters have changed. */
bool confirm_parameters_json(struct kernel *kernel);

/* Adds a note that shows the signature, and where its program was made. */
void add_signature(json_t *finding, struct kernel *kernel);
