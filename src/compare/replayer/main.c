/* clsan-replay: the OpenCL program behind `clsan replay`, `compare`, `reduce` and `devices`.
 *
 *   clsan-replay
 *       lists the devices, as JSON
 *   clsan-replay CAPTURE DEVICE MODE SOURCE RESULTS
 *       runs a capture. DEVICE is a number, or -1 for the capture's. MODE is an `enum mode`. SOURCE
 *       replaces the first unit's, unless it is empty. Unless RESULTS is empty, that folder
 *       gets the file `stage`, and a file of each memory object's bytes, by its number. */
#include "base/files.h"
#include "capture/capture.h"
#include "capture/modes.h"
#include "compare/replayer/plan.h"
#include "os/process.h"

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
    json_auto_t *entry = capture_write_file(results, name, (struct span){bytes, size});
    if (!entry) {
        perror("writing the results");
        os_exit_at_once(EXIT_FAILURE);
    }
}

static const char *without_fusing(const char *path, size_t unit)
{
    SCOPED struct text source = text_new("#pragma OPENCL FP_CONTRACT OFF\n");
    const struct text copy = text_new("%s/unfused-%zu.cl", results, unit);
    read_file(path, LARGEST_CAPTURE_TEXT, &source);
    replace_file(text_string(&copy), span_of(&source));
    return text_string(&copy);
}

/* The plan stays, since a callback may come late. */
static void run(char **arguments)
{
    static struct launch_plan plan;
    const enum mode mode = (enum mode)strtol(arguments[3], NULL, 10);
    results = arguments[5];
    SCOPED struct text prefix = text_new("%s/", arguments[1]), problem = {0};
    SCOPED struct text stage = text_new("%s/stage", results);
    const json_t *capture = capture_open(arguments[1], false, &problem);
    if (!capture) {
        fprintf(stderr, "%s\n", text_string(&problem));
        os_exit_at_once(EXIT_FAILURE);
    }
    plan = plan_of(capture, text_string(&prefix));
    plan.runs_on_zeros = flag_at(capture, "runs_on_zeros");
    struct launch_unit *units = (struct launch_unit *)plan.units;
    units[0].file = *arguments[4] ? arguments[4] : units[0].file;
    for (size_t i = 0; i < plan.unit_count; i++) {
        struct text options = {0};
        add_mode_options(mode, units[i].options, &options);
        units[i].options = text_string(&options);
        if (mode == MODE_UNFUSED)
            units[i].file = without_fusing(units[i].file, i);
    }
    stages = *results ? os_open(text_string(&stage), OS_TO_APPEND) : -1;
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
    os_exit_at_once(EXIT_SUCCESS);
}
