/* clsan-replay: the OpenCL program behind `clsan replay`, `compare`, `reduce` and `devices`.
 *
 *   clsan-replay
 *       lists the devices, as JSON
 *   clsan-replay CAPTURE DEVICE MODE SOURCE RESULTS
 *       runs a capture. DEVICE is a number, or -1 for the capture's. MODE is an `enum mode`. SOURCE
 *       stands in for the first unit's, unless it is empty. Unless RESULTS is empty, that folder
 *       gets the file `stage`, and a file of each memory object's bytes, by its number. */
#include "base/files.h"
#include "capture/capture.h"
#include "capture/modes.h"
#include "compare/replayer/plan.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DEVICES = 64 };

static const char *results;
static int stages = -1;

static json_t *device_string(cl_device_id device, cl_device_info name)
{
    char value[1024] = "";
    clGetDeviceInfo(device, name, sizeof value, value, NULL);
    return json_textf("%s", value);
}

static void list_devices(void)
{
    cl_device_id devices[MOST_DEVICES];
    json_t *list = json_array();
    for (size_t i = 0, count = launch_list_devices(devices, MOST_DEVICES); i < count; i++) {
        char name[1024] = "";
        cl_platform_id platform = NULL;
        cl_device_type type = 0;
        clGetDeviceInfo(devices[i], CL_DEVICE_PLATFORM, sizeof(cl_platform_id), (void *)&platform,
                        NULL);
        clGetDeviceInfo(devices[i], CL_DEVICE_TYPE, sizeof type, &type, NULL);
        clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL);
        json_array_append_new(
            list, json_pack("{so so so so ss}", "name", device_string(devices[i], CL_DEVICE_NAME),
                            "platform", json_textf("%s", name), "version",
                            device_string(devices[i], CL_DEVICE_VERSION), "driver",
                            device_string(devices[i], CL_DRIVER_VERSION), "type",
                            type & CL_DEVICE_TYPE_GPU   ? "GPU"
                            : type & CL_DEVICE_TYPE_CPU ? "CPU"
                                                        : "other"));
    }
    /* A driver may have printed a line of its own. */
    printf("\n");
    json_dumpf(list, stdout, JSON_COMPACT);
    printf("\n");
}

/* Callbacks may come out of turn, so each stage is added to the file. */
static void note_stage(const char *stage)
{
    char word[32];
    os_write(stages, word, (size_t)snprintf(word, sizeof word, "%.30s ", stage));
}

static void save_result(size_t memory, const void *bytes, size_t size)
{
    char name[32];
    snprintf(name, sizeof name, "%zu", memory);
    json_t *entry = capture_write_file(results, name, (struct span){bytes, size});
    if (!entry) {
        perror("writing the results");
        _Exit(EXIT_FAILURE);
    }
    json_decref(entry);
}

static const char *without_fusing(const char *path, size_t unit)
{
    struct text source = {0}, copy = {0};
    text_add(&source, "#pragma OPENCL FP_CONTRACT OFF\n");
    read_file(path, LARGEST_CAPTURE_TEXT, &source);
    text_format(&copy, "%s/unfused-%zu.cl", results, unit);
    replace_file(text_string(&copy), span_of(&source));
    text_free(&source);
    return text_string(&copy);
}

static void run(char **arguments)
{
    const enum mode mode = (enum mode)strtol(arguments[3], NULL, 10);
    struct text problem = {0}, prefix = {0};
    json_t *capture = capture_open(arguments[1], false, &problem), *unit;
    size_t index;
    if (!capture) {
        fprintf(stderr, "%s\n", text_string(&problem));
        _Exit(EXIT_FAILURE);
    }
    json_array_foreach (json_object_get(capture, "units"), index, unit) {
        struct text options = {0};
        add_mode_options(mode, string_at(unit, "options"), &options);
        json_object_set_new(unit, "options", json_text(span_of(&options)));
        text_free(&options);
    }
    text_format(&prefix, "%s/", arguments[1]);
    static struct launch_plan plan;
    plan = plan_of(capture, text_string(&prefix));
    struct launch_unit *units = (struct launch_unit *)plan.units;
    units[0].file = *arguments[4] ? arguments[4] : units[0].file;
    results = arguments[5];
    for (size_t i = 0; mode == MODE_UNFUSED && i < plan.unit_count; i++)
        units[i].file = without_fusing(units[i].file, i);
    text_free(&prefix);
    text_format(&prefix, "%s/stage", results);
    stages = *results ? os_open(text_string(&prefix), OS_TO_APPEND) : -1;
    text_free(&prefix);
    launch_run(&plan, strtol(arguments[2], NULL, 10),
               *results ? (struct launch_observer){note_stage, save_result}
                        : (struct launch_observer){0});
}

/* Drivers may crash or hang as they are unloaded, which says nothing of the launch. */
int main(int count, char **arguments)
{
    if (count == 6)
        run(arguments);
    else
        list_devices();
    fflush(NULL);
    _Exit(EXIT_SUCCESS);
}
