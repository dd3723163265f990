/* Prints the calls of --log-calls, each on one line when it returns. */
#include "supervise/supervise.h"

#include "report/print.h"

/* The first thread to make a call goes unnamed. */
static struct text thread_of(const struct message_head *head)
{
    static struct message_head first;
    first = first.process ? first : *head;
    return head->process == first.process && head->subject == first.subject
               ? text_new("%s", "")
               : text_new("[thread %lld] ", (long long)head->subject);
}

/* A thread has a stack of calls, since a callback may make one within another. */
void log_call(struct run *run, const struct received_message *message)
{
    SCOPED struct text thread = thread_of(&message->head);
    const char *name = text_string(&thread);
    if (!json_object_get(run->open_calls, name))
        json_object_set_new(run->open_calls, name, json_array());
    json_t *stack = json_object_get(run->open_calls, name);
    const size_t depth = json_array_size(stack);
    if (!message->head.value) {
        json_array_append_new(stack, json_text(message->body));
    } else if (depth) {
        complain("%s%s%s", name, json_string_value(json_array_get(stack, depth - 1)),
                 message->body.bytes);
        json_array_remove(stack, depth - 1);
    }
    if (!json_array_size(stack))
        json_object_del(run->open_calls, name);
}

void log_open_calls(const struct run *run)
{
    EACH_MEMBER (thread, stack, run->open_calls)
        EACH_ITEM (call, stack)
            complain("%s%s did not return", thread, json_string_value(call));
}
