#include "limits/profile.h"

#include "base/files.h"
#include "limits/clinfo.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_FILE = 4 << 20 };

/* The files of shipped/, end to end. Each begins with this mark and its name. */
extern const char shipped_profiles[];
#define SHIPPED_MARK "# profile "

#define FACTS(name, size) {CL_DEVICE_##name, "CL_DEVICE_" #name, size}

const struct limit_facts limit_facts[LIMITS] = {
    [LIMIT_UNITS] = FACTS(MAX_COMPUTE_UNITS, 4),
    [LIMIT_GROUP] = FACTS(MAX_WORK_GROUP_SIZE, 8),
    [LIMIT_SIDE_0] = FACTS(MAX_WORK_ITEM_SIZES, 0),
    [LIMIT_SIDE_1] = FACTS(MAX_WORK_ITEM_SIZES, 0),
    [LIMIT_SIDE_2] = FACTS(MAX_WORK_ITEM_SIZES, 0),
    [LIMIT_ALLOCATION] = FACTS(MAX_MEM_ALLOC_SIZE, 8),
    [LIMIT_GLOBAL] = FACTS(GLOBAL_MEM_SIZE, 8),
    [LIMIT_LOCAL] = FACTS(LOCAL_MEM_SIZE, 8),
    [LIMIT_CONSTANT] = FACTS(MAX_CONSTANT_BUFFER_SIZE, 8),
    [LIMIT_CONSTANT_ARGUMENTS] = FACTS(MAX_CONSTANT_ARGS, 4),
    [LIMIT_PARAMETERS] = FACTS(MAX_PARAMETER_SIZE, 8),
    [LIMIT_ALIGNMENT] = FACTS(MEM_BASE_ADDR_ALIGN, 4),
    [LIMIT_IMAGES] = FACTS(IMAGE_SUPPORT, 4),
    [LIMIT_READ_IMAGES] = FACTS(MAX_READ_IMAGE_ARGS, 4),
    [LIMIT_WRITE_IMAGES] = FACTS(MAX_WRITE_IMAGE_ARGS, 4),
    [LIMIT_READ_WRITE_IMAGES] = FACTS(MAX_READ_WRITE_IMAGE_ARGS, 4),
    [LIMIT_SAMPLERS] = FACTS(MAX_SAMPLERS, 4),
    [LIMIT_WIDTH_2D] = FACTS(IMAGE2D_MAX_WIDTH, 8),
    [LIMIT_HEIGHT_2D] = FACTS(IMAGE2D_MAX_HEIGHT, 8),
    [LIMIT_WIDTH_3D] = FACTS(IMAGE3D_MAX_WIDTH, 8),
    [LIMIT_HEIGHT_3D] = FACTS(IMAGE3D_MAX_HEIGHT, 8),
    [LIMIT_DEPTH_3D] = FACTS(IMAGE3D_MAX_DEPTH, 8),
    [LIMIT_BUFFER_PIXELS] = FACTS(IMAGE_MAX_BUFFER_SIZE, 8),
    [LIMIT_LAYERS] = FACTS(IMAGE_MAX_ARRAY_SIZE, 8),
    [LIMIT_SUB_GROUPS] = FACTS(MAX_NUM_SUB_GROUPS, 4),
    [LIMIT_VARIABLE] = FACTS(MAX_GLOBAL_VARIABLE_SIZE, 8),
    [LIMIT_PIPES] = FACTS(MAX_PIPE_ARGS, 4),
    [LIMIT_NON_UNIFORM] = FACTS(NON_UNIFORM_WORK_GROUP_SUPPORT, 4),
    [LIMIT_OUT_OF_ORDER] = FACTS(QUEUE_PROPERTIES, 0),
    [LIMIT_SVM] = FACTS(SVM_CAPABILITIES, 0),
    [LIMIT_SVM_FINE] = FACTS(SVM_CAPABILITIES, 0),
    [LIMIT_SVM_SYSTEM] = FACTS(SVM_CAPABILITIES, 0),
    [LIMIT_SVM_ATOMICS] = FACTS(SVM_CAPABILITIES, 0),
};

/* OpenCL 1.2's minimums. It promises work-groups of only one item; most GPUs allow 256. */
cl_ulong portable_limit(enum limit limit)
{
    static const cl_ulong limits[LIMITS] = {
        [LIMIT_GROUP] = 256,          [LIMIT_ALLOCATION] = 128 << 20, [LIMIT_LOCAL] = 32 << 10,
        [LIMIT_CONSTANT] = 64 << 10,  [LIMIT_CONSTANT_ARGUMENTS] = 8, [LIMIT_PARAMETERS] = 1024,
        [LIMIT_READ_IMAGES] = 128,    [LIMIT_WRITE_IMAGES] = 8,       [LIMIT_SAMPLERS] = 16,
        [LIMIT_WIDTH_2D] = 8192,      [LIMIT_HEIGHT_2D] = 8192,       [LIMIT_WIDTH_3D] = 2048,
        [LIMIT_HEIGHT_3D] = 2048,     [LIMIT_DEPTH_3D] = 2048,        [LIMIT_LAYERS] = 2048,
        [LIMIT_BUFFER_PIXELS] = 65536};
    return limits[limit];
}

bool profile_has(const struct profile *profile, const char *ability)
{
    return word_in(ability, profile->abilities);
}

bool profile_lacks(const struct profile *profile, enum limit limit, cl_ulong amount)
{
    return profile->is_known[limit] && amount > profile->limits[limit];
}

static int version_at(const char *at)
{
    return isdigit((unsigned char)at[0]) && at[1] == '.' && isdigit((unsigned char)at[2])
               ? (at[0] - '0') * 100 + (at[2] - '0') * 10
               : 0;
}

int version_in(const char *text)
{
    if (!starts_with(text, "OpenCL "))
        return 0;
    text += strlen("OpenCL ");
    return version_at(text + (starts_with(text, "C ") ? 2 : 0));
}

int version_asked(const char *options)
{
    int version = 0;
    while ((options = find_any_case(options, "-cl-std=CL")))
        version = version_at(options += strlen("-cl-std=CL"));
    return version;
}

static struct span shipped_at(size_t index)
{
    const char *at = strstr(shipped_profiles, SHIPPED_MARK);
    while (at && index--)
        at = strstr(at + 1, SHIPPED_MARK);
    const char *next = at ? strstr(at + 1, SHIPPED_MARK) : NULL;
    return (struct span){at, next ? (size_t)(next - at) : at ? strlen(at) : 0};
}

bool shipped_profile_name(size_t index, struct text *name)
{
    const char *at = shipped_at(index).bytes;
    text_free(name);
    if (at)
        text_add_bytes(name, at + strlen(SHIPPED_MARK), strcspn(at + strlen(SHIPPED_MARK), "\n"));
    return at;
}

/* Gives the number after a last colon and cuts it off, unless a file has the whole name. */
static long take_choice(struct text *path)
{
    char *colon = strrchr(path->bytes, ':');
    if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "0123456789")] ||
        os_path_is(path->bytes, OS_EXISTS))
        return -1;
    *colon = '\0';
    return strtol(colon + 1, NULL, 10);
}

static bool read_given(const char *path, struct text *contents, struct text *problem)
{
    struct text name = {0}, names = {0};
    bool found = false;
    for (size_t i = 0; !found && shipped_profile_name(i, &name); i++) {
        text_format(&names, "%s%s", i ? ", " : "", text_string(&name));
        if ((found = is_same_any_case(path, text_string(&name))))
            text_add_bytes(contents, shipped_at(i).bytes, shipped_at(i).length);
    }
    if (!found && !(found = read_path(path, LARGEST_FILE, contents))) {
        if (errno == ENOENT)
            text_format(problem, "there is no such file or profile; the profiles are %s",
                        text_string(&names));
        else if (errno == EFBIG)
            text_format(problem, "it is longer than the limit of %d MiB", LARGEST_FILE >> 20);
        else
            text_add(problem, strerror(errno));
    }
    text_free(&name);
    text_free(&names);
    return found;
}

static bool choose(const struct text *found, long choice, const char *path, struct profile *profile,
                   struct text *problem)
{
    const struct profile *all = (const void *)found->bytes;
    const size_t count = found->length / sizeof *all;
    if (choice < 0 ? count == 1 : (size_t)choice < count) {
        *profile = all[choice < 0 ? 0 : choice];
        return true;
    }
    text_format(problem, "it lists %zu device%s in full; choose ", count, plural(count));
    for (size_t i = 0; i < count; i++)
        text_format(problem, "%s%s:%zu for %s", i ? ", " : "", path, i, all[i].name);
    return false;
}

bool profile_load(const char *given, struct profile *profile, struct text *problem)
{
    struct text path = {0}, contents = {0}, found = {0};
    text_add(&path, given);
    const long choice = path.failed ? -1 : take_choice(&path);
    const bool is_loaded = read_given(text_string(&path), &contents, problem) &&
                           read_clinfo(span_of(&contents), &found, problem) &&
                           choose(&found, choice, text_string(&path), profile, problem);
    text_free(&path);
    text_free(&contents);
    text_free(&found);
    return is_loaded;
}

/* A 3.0 device always has OpenCL C 1.2 and 3.0, and has 2.0 only with all that was required. */
bool profile_compiles(const struct profile *profile, int version)
{
    if (profile->version >= 300 && version == 200)
        return profile_has(profile, "__opencl_c_generic_address_space");
    return version <= (profile->version >= 300 ? profile->version : profile->c_version);
}
