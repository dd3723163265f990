/* The way down to the driver, for clsan's own calls. */
#pragma once
#include "base/text.h"

#include <CL/cl_icd.h>

/* The next layer's table, or the loader's own: the driver as it is. */
extern cl_icd_dispatch native_driver;

/* The same, behind the observers of LEVEL_DRIVER, which can make it answer as another device. */
extern cl_icd_dispatch driver;

/* The value of a fixed-size query, or zero if it fails: QUERY(size_t, clGetMemObjectInfo, …). */
#define QUERY(type, ...) QUERY_OF(driver, type, __VA_ARGS__)
#define NATIVE_QUERY(type, ...) QUERY_OF(native_driver, type, __VA_ARGS__)
#define QUERY_OF(table, type, function, ...)                              \
    __extension__({                                                       \
        type answer = 0;                                                  \
        table.function(__VA_ARGS__, sizeof(type), (void *)&answer, NULL); \
        answer;                                                           \
    })

/* Appends the value of a query of any size to a text. */
#define QUERY_BYTES(text, ...) QUERY_BYTES_OF(driver, text, __VA_ARGS__)
#define NATIVE_QUERY_BYTES(text, ...) QUERY_BYTES_OF(native_driver, text, __VA_ARGS__)
#define QUERY_BYTES_OF(table, text, function, ...)                       \
    __extension__({                                                      \
        size_t needed = 0;                                               \
        table.function(__VA_ARGS__, 0, NULL, &needed);                   \
        void *room = needed ? text_grow(text, needed) : NULL;            \
        (void)(room && table.function(__VA_ARGS__, needed, room, NULL)); \
    })

enum { MOST_PLATFORMS = 32, MOST_DEVICES = 64 };

/* Declares `platform`, and goes through those that the table lists. */
#define EACH_PLATFORM(platform, table)                                                         \
    for (cl_platform_id all[MOST_PLATFORMS + 1] = {0}, *at = all, platform;                    \
         (at > all || !table.clGetPlatformIDs(MOST_PLATFORMS, all, NULL)) && (platform = *at); \
         at++)

/* A pointer to one is cast back to its real type before it is called. */
typedef void any_function(void);

/* Each driver has its own address for an extension's function. `key` stands for the function, and
 * is below EXTENSION_KEYS. False if there are too many drivers. */
enum { EXTENSION_KEYS = 256 };
bool driver_keep_extension(cl_platform_id platform, unsigned key, any_function *function);

/* That of the driver that made `handle`, or of the only driver that has one if `handle` is NULL;
 * or NULL. */
any_function *driver_extension(const void *handle, unsigned key);
