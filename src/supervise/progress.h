/* Says on a terminal what clsan is spending its time on, once that is a few seconds in all. */
#pragma once

/* To be called a few times a second during that work, such as "tracing", on the named kernel. */
void show_progress(const char *work, const char *kernel);
