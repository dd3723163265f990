/* The observers that entry.c lists: see call/call.h. */
#pragma once

/* api/, hazards/ and leaks/ */
void observe_api(void);
void observe_hazards(void);
void observe_leaks(void);

/* tracking/ */
void observe_handles(void);
void observe_extensions(void);
void observe_objects(void);
void observe_programs(void);
void observe_binaries(void);
void observe_kernels(void);

/* launch/ */
void observe_launches(void);
void observe_waits(void);
void observe_breaks(void);

/* uninit/ */
void observe_unset_memory(void);
void observe_unset_transfers(void);

/* record/ */
void observe_calls_in_flight(void);
void observe_builds_and_launches(void);

/* emulate/ */
void observe_device_lists(void);
void observe_emulated_queries(void);
void observe_emulated_limits(void);
void observe_emulated_builds(void);

/* portability/ */
void observe_portable_limits(void);
void observe_portable_builds(void);
void observe_polling(void);

/* timing/ */
void observe_launch_times(void);
void observe_transfer_times(void);
void observe_allocation_times(void);
void observe_build_times(void);
void observe_queue_profiling(void);
void observe_queue_queries(void);
