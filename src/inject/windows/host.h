/* What the layer learns of the program's own doings. Each is called once, before the program's
 * entry point. */
#pragma once

/* Each keeps what the header of that topic in os/preloaded/ describes. */
void hook_heap(void);
void hook_opened_files(void);
void hook_threads(void);
