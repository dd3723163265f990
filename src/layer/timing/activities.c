#include "layer/timing/activities.h"

int64_t activity_for(struct span key, enum activity_class class, const char *name,
                     json_t **description)
{
    int64_t number;
    *description = NULL;
    if (table_get(key, &number, sizeof number))
        return number;
    /* The second half is kept for activities that are known by their names alone. */
    if (session->activities >= MOST_ACTIVITIES / 2) {
        key = (struct span){name, strlen(name)};
        if (table_get(key, &number, sizeof number))
            return number;
    }
    number = (int64_t)session->activities++;
    if (number >= MOST_ACTIVITIES)
        return -1;
    struct stack stack;
    stack_capture(&stack);
    table_put(key, &number, sizeof number);
    *description = json_pack("{sI si so sb}", "activity", (json_int_t)number, "class", class,
                             "name", json_textf("%s", name), "is_mixed", key.bytes == name);
    finding_set_stack(*description, &stack);
    return number;
}

bool is_known_activity(struct span key)
{
    return table_get(key, &(int64_t){0}, sizeof(int64_t));
}
