#include "limits/profile.h"

#include "base/files.h"
#include "limits/listing.h"

enum { LARGEST_FILE = 4 << 20 };

#define FACTS(name, query, size, portable) {CL_DEVICE_##query, "CL_DEVICE_" #query, size, portable},
const struct limit_facts limit_facts[LIMITS] = {EACH_LIMIT(FACTS)};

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
    SCOPED struct text names = {0};
    EACH_EMBEDDED (shipped, shipped_profiles) {
        if (is_same_any_case(path, shipped->name)) {
            text_add(contents, shipped->text);
            return true;
        }
        text_format(&names, "%s%s", names.length ? ", " : "", shipped->name);
    }
    if (read_path(path, LARGEST_FILE, contents))
        return true;
    if (errno == ENOENT)
        text_format(problem, "there is no such file or profile; the profiles are %s",
                    text_string(&names));
    else if (errno == EFBIG)
        text_format(problem, "it is longer than the limit of %d MiB", LARGEST_FILE >> 20);
    else
        text_add(problem, strerror(errno));
    return false;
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
    SCOPED struct text path = {0}, contents = {0}, found = {0};
    text_add(&path, given);
    const long choice = path.failed ? -1 : take_choice(&path);
    return read_given(text_string(&path), &contents, problem) &&
           read_clinfo(span_of(&contents), &found, problem) &&
           choose(&found, choice, text_string(&path), profile, problem);
}

/* A 3.0 device always has OpenCL C 1.2 and 3.0, and has 2.0 only with all that was required. */
bool profile_compiles(const struct profile *profile, int version)
{
    if (profile->version >= 300 && version == 200)
        return profile_has(profile, "__opencl_c_generic_address_space");
    return version <= (profile->version >= 300 ? profile->version : profile->c_version);
}
