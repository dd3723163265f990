#include "protocol/repeats.h"

#include "os/process.h"
#include "protocol/session.h"

#include <xxhash.h>

struct repeat *repeat_slot(uint64_t key)
{
    struct repeat *slot = NULL;
    for (uint64_t i = 0; i < REPEAT_SLOTS; i++) {
        slot = &session->repeats[(key + i) % REPEAT_SLOTS];
        if (!slot->key || slot->key == key)
            break;
    }
    return slot;
}

static uint64_t hash_member(const json_t *object, const char *name, uint64_t seed)
{
    const char *string = string_at(object, name);
    return XXH3_64bits_withSeed(string, strlen(string), seed);
}

uint64_t hash_of_place(const json_t *finding, uint64_t seed)
{
    uint64_t hash = hash_member(finding, "kind",
                                hash_member(finding, "kernel", hash_member(finding, "key", seed)));
    EACH_AT (source, finding, "source") {
        const json_int_t position[] = {integer_at(source, "line"), integer_at(source, "column")};
        hash = hash_member(source, "file", hash_member(source, "marked", hash));
        hash = XXH3_64bits_withSeed(position, sizeof position, hash);
    }
    return hash;
}

/* It tells apart at least all that the report does. 0 if something needs each occurrence: a stop at
 * it, a capture, a later success that excuses it, or a picture of the fullest. */
static uint64_t repeat_key(const json_t *finding, const struct stack *stack)
{
    const struct settings *settings = &session->settings;
    if (!finding || settings->breaks || settings->halts || settings->draws_pictures ||
        finding_listener || json_object_get(finding, "retry_key"))
        return 0;
    const uint64_t context[] = {(uint64_t)os_process_id(), stack->scope, stack->origin};
    uint64_t hash = XXH3_64bits_withSeed((const void *)stack->frames,
                                         (size_t)stack->count * sizeof *stack->frames,
                                         XXH3_64bits(context, sizeof context));
    hash = hash_member(finding, "severity", hash_member(finding, "fold_key", hash));
    if (!*string_at(finding, "key"))
        hash = hash_member(finding, "message", hash);
    return hash_of_place(finding, hash) >> 1;
}

bool is_repeat(const json_t *finding, const struct stack *stack)
{
    const uint64_t key = repeat_key(finding, stack);
    return key && repeat_slot(key)->key == key;
}

/* The first error after a failure that may be retried is the end of the program's chance to retry.
 * The command must get it in its turn, and a count has no place in the order of messages. */
static bool ends_retries(const json_t *finding)
{
    static atomic_bool awaits_retry;
    if (severity_named(string_at(finding, "severity")) != SEVERITY_ERROR)
        return false;
    const bool may_be_retried = json_object_get(finding, "retry_key") != NULL;
    return atomic_exchange(&awaits_retry, may_be_retried) && !may_be_retried;
}

bool count_if_repeat(json_t *finding, const struct stack *stack)
{
    if (ends_retries(finding))
        return false;
    const uint64_t key = repeat_key(finding, stack);
    struct repeat *slot = repeat_slot(key);
    const bool is_known = key && slot->key == key;
    if (is_known)
        slot->count += (uint64_t)integer_at(finding, "count");
    else if (key)
        set_integer(finding, "repeat_key", key);
    return is_known;
}

void send_with_stack(json_t *finding, const struct stack *stack)
{
    if (count_if_repeat(finding, stack)) {
        json_decref(finding);
        return;
    }
    finding_set_stack(finding, stack);
    session_send(finding);
}
