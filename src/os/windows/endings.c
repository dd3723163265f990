#include "os/windows/endings.h"

#include "os/process.h"

#include <stdio.h>
#include <windows.h>

static const struct exception {
    DWORD code;
    enum os_signal_kind kind;
    const char *name;
} exceptions[] = {
    {STATUS_ACCESS_VIOLATION, OS_SIGNAL_BAD_ADDRESS, "Access violation"},
    {STATUS_IN_PAGE_ERROR, OS_SIGNAL_BAD_ADDRESS, "In-page error"},
    {STATUS_GUARD_PAGE_VIOLATION, OS_SIGNAL_BAD_ADDRESS, "Guard page violation"},
    {STATUS_DATATYPE_MISALIGNMENT, OS_SIGNAL_BAD_ADDRESS, "Misaligned access"},
    {STATUS_STACK_OVERFLOW, OS_SIGNAL_BAD_ADDRESS, "Stack overflow"},
    {STATUS_ILLEGAL_INSTRUCTION, OS_SIGNAL_CRASH, "Illegal instruction"},
    {STATUS_PRIVILEGED_INSTRUCTION, OS_SIGNAL_CRASH, "Privileged instruction"},
    {STATUS_INTEGER_DIVIDE_BY_ZERO, OS_SIGNAL_CRASH, "Integer division by zero"},
    {STATUS_INTEGER_OVERFLOW, OS_SIGNAL_CRASH, "Integer overflow"},
    {STATUS_BREAKPOINT, OS_SIGNAL_CRASH, "Breakpoint"},
    {STATUS_STACK_BUFFER_OVERRUN, OS_SIGNAL_CRASH, "Aborted"}, /* the universal runtime's abort */
    {0x40000015, OS_SIGNAL_CRASH, "Aborted"},
    {0xC0000374, OS_SIGNAL_CRASH, "Heap corruption"},
    {0xE06D7363, OS_SIGNAL_CRASH, "Uncaught C++ exception"},
    {STATUS_CONTROL_C_EXIT, OS_SIGNAL_INTERRUPT, "Interrupt"},
    {ENDED_BY_CLSAN, OS_SIGNAL_OTHER, "Killed"},
    {STATUS_DLL_NOT_FOUND, OS_SIGNAL_OTHER, "A DLL that it needs was not found"},
    {STATUS_ENTRYPOINT_NOT_FOUND, OS_SIGNAL_OTHER, "A DLL lacks a function that it needs"},
    {STATUS_DLL_INIT_FAILED, OS_SIGNAL_OTHER, "A DLL failed to start"},
    {0xC000007B, OS_SIGNAL_OTHER, "A DLL is damaged, or not for this processor"}};

/* The system's own errors are those from 0xC0000000 that have no facility. */
static const struct exception *exception_with(int code)
{
    static const struct exception unlisted = {0, OS_SIGNAL_CRASH, "Unhandled exception"};
    for (size_t i = 0; i < ARRAYSIZE(exceptions); i++)
        if (exceptions[i].code == (DWORD)code)
            return &exceptions[i];
    return (DWORD)code >> 16 == 0xC000 ? &unlisted : NULL;
}

int os_signal_in_status(int status)
{
    return exception_with(status) ? status : 0;
}

enum os_signal_kind os_signal_kind(int signal)
{
    return exception_with(signal) ? exception_with(signal)->kind : OS_SIGNAL_OTHER;
}

bool os_is_ctrl_c(int signal)
{
    return (DWORD)signal == STATUS_CONTROL_C_EXIT;
}

const char *os_signal_name(int signal)
{
    return exception_with(signal) ? exception_with(signal)->name : "Unknown";
}

const char *os_signal_title(int signal)
{
    static char title[32];
    snprintf(title, sizeof title, "exception 0x%08X", (unsigned)signal);
    return title;
}

int os_status_for_signal(int signal)
{
    return signal;
}
