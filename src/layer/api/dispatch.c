/* Takes every call through the rules. As in inject/loader/shim.c, one type of function stands for
 * all. */
#include "layer/hazards/calls.h"
#include "layer/hazards/loans.h"
#include "layer/objects/handles.h"

#define WORDS(each)                                                                           \
    each(0), each(1), each(2), each(3), each(4), each(5), each(6), each(7), each(8), each(9), \
        each(10), each(11), each(12), each(13)
#define PARAMETER(index) void *word##index
#define INITIAL(index) {.pointer = word##index}
#define PASSED(index) words[index].pointer

typedef void *word_function(WORDS(PARAMETER));

static cl_icd_dispatch tracked;

static const struct {
    const char *name, *letters;
    size_t offset;
} signatures[] = {
#define SIGNATURE(name, letters) {#name, letters, offsetof(cl_icd_dispatch, name)},
#include "layer/api/signatures.h"
#undef SIGNATURE
};

union word argument_lettered(const struct call *call, char letter)
{
    const char *at = strchr(call->letters, letter);
    return at ? call->arguments[at - call->letters] : (union word){0};
}

static union word call_down(const struct call *call, const union word *words)
{
    word_function *next = *(word_function **)((char *)&tracked + call->offset);
    return (union word){.pointer = next(WORDS(PASSED))};
}

/* A query's last three arguments are its room, its answer, and where the answer's size goes. */
size_t answer_size(const struct call *call)
{
    union word words[MOST_PARAMETERS];
    const size_t last = strlen(call->letters) - 1;
    size_t size = 0;
    memcpy(words, call->arguments, sizeof words);
    words[last - 2].number = words[last - 1].number = 0;
    words[last].pointer = &size;
    return (cl_int)call_down(call, words).number == CL_SUCCESS ? size : 0;
}

/* The driver always gets a place for the status, even where the program wants none. */
static union word pass_on(struct call *call)
{
    union word words[MOST_PARAMETERS];
    const char *status_at = strchr(call->letters, 's');
    memcpy(words, call->arguments, sizeof words);
    if (status_at && !words[status_at - call->letters].pointer)
        words[status_at - call->letters].pointer = &call->status;
    const union word result = call_down(call, words);
    if (status_at)
        call->status = *(cl_int *)words[status_at - call->letters].pointer;
    else if (call->letters[-1] != 'v')
        call->status = (cl_int)result.number;
    else if (call->function == ID_clSVMAlloc && !result.pointer)
        call->status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    call->result = status_at ? result.pointer : NULL;
    return result;
}

static union word withhold(struct call *call)
{
    cl_int *status = argument_lettered(call, 's').pointer;
    call->status = call->code;
    if (status && is_mapped(status, sizeof *status))
        *status = call->code;
    return (union word){.number = strchr("-x", call->letters[-1]) ? (size_t)call->code : 0};
}

static void follow_objects(const struct call *call, struct command *command)
{
    const char made = call->letters[-1];
    const cl_event *event = argument_lettered(call, 'o').pointer;
    struct object *first = call->objects[0];
    if (made == 'Q')
        track_queue(call->result, first);
    else if (made == 'S')
        track_sampler(call->result, first);
    else if (made == 'E')
        track_event(call->result, first, call->function == ID_clCreateUserEvent, command);
    else if (event && call->status == CL_SUCCESS)
        track_event(*event, first, false, command);
    else if (made == 'x' && first && !first->references)
        note_release(first);
}

static union word carry_out(struct call *call)
{
    struct passage passage = {0};
    order_before(call, &passage);
    if (call->is_withheld)
        return withhold(call);
    if (call->letters[-1] == 'x')
        keep_address(POINTER(0));
    forewarn(call);
    const union word result = pass_on(call);
    follow_map(call);
    follow_queue_call(call);
    order_after(call, &passage);
    follow_objects(call, passage.command);
    object_drop(passage.command);
    return result;
}

/* The first few also find out which bytes a command touches, which the other groups need. */
static void apply_rules(struct call *call, bool is_judged)
{
    static rule_family *const families[] = {
        check_handles,      check_pointers,   check_transfer,    check_map,        check_version,
        check_context_call, check_queue_call, check_buffer_call, check_image_call, check_svm_call,
        check_program_call, check_argument,   check_launch,      check_sharing,    check_query};
    enum { DECODING = 4 };
    for (size_t i = 0; i < (is_judged ? COUNT_OF(families) : DECODING) && !call->is_withheld; i++)
        families[i](call);
    if (is_judged)
        return;
    json_decref(call->finding);
    call->finding = NULL;
    call->is_withheld = false;
    call->code = 0;
}

static void *take(enum function function, const union word *words)
{
    struct call call = {.function = function,
                        .offset = signatures[function].offset,
                        .name = signatures[function].name,
                        .letters = signatures[function].letters + 1};
    const bool is_judged = session->settings.checks & GROUP_API;
    quarantine_frees(false);
    for (int i = 0; call.letters[i]; i++) {
        const char letter = call.letters[i];
        call.arguments[i] = words[i];
        if (letter == 'u' || letter == 'i' || letter == 'b')
            call.arguments[i].number &= UINT32_MAX;
        else if (letter >= 'A' && letter <= 'Z' && class_of_letter(letter))
            call.objects[i] = object_find(class_of_letter(letter), words[i].pointer);
    }
    apply_rules(&call, is_judged);
    const union word result = call.is_withheld ? withhold(&call) : carry_out(&call);
    if (is_judged) {
        follow_sharing(&call);
        conclude_call(&call);
    }
    for (int i = 0; call.letters[i]; i++)
        object_drop(call.objects[i]);
    quarantine_frees(true);
    return result.pointer;
}

#define SIGNATURE(name, letters)                                \
    static void *take_##name(WORDS(PARAMETER))                  \
    {                                                           \
        return take(ID_##name, (union word[]){WORDS(INITIAL)}); \
    }
#include "layer/api/signatures.h"
#undef SIGNATURE

void hook_rules(cl_icd_dispatch *table)
{
    static word_function *const takers[] = {
#define SIGNATURE(name, letters) take_##name,
#include "layer/api/signatures.h"
#undef SIGNATURE
    };
    if (!(session->settings.checks & (GROUP_API | GROUP_HAZARD | GROUP_LEAK | GROUP_SYNC)))
        return;
    find_host_blocks();
    watch_frees();
    tracked = *table;
    for (size_t i = 0; i < FUNCTIONS; i++)
        memcpy((char *)table + signatures[i].offset, (const void *)&takers[i], sizeof *takers);
}
