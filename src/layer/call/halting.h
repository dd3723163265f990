/* --halt-on-error. The command judges each error, and ends the program; the layer says when. That
 * is once the faulty call is over, so that its other findings and its capture are complete. */
#pragma once

/* For an error that is found outside a call. If the command wants to halt, it does not return. */
void halt_if_due(void);
