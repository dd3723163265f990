#include "os/clock.h"

#include <windows.h>

int64_t os_nanoseconds(void)
{
    LARGE_INTEGER now, rate;
    QueryPerformanceFrequency(&rate);
    QueryPerformanceCounter(&now);
    return (int64_t)((__int128)now.QuadPart * 1000000000 / rate.QuadPart);
}

/* Sleep would take a whole tick of the system's, some 16 ms. */
void os_sleep(unsigned microseconds)
{
    enum { HIGH_RESOLUTION = 2 };
    const LARGE_INTEGER due = {.QuadPart = microseconds * INT64_C(-10)};
    HANDLE timer =
        microseconds ? CreateWaitableTimerExW(NULL, NULL, HIGH_RESOLUTION, TIMER_ALL_ACCESS) : NULL;
    if (timer && SetWaitableTimer(timer, &due, 0, NULL, NULL, FALSE))
        WaitForSingleObject(timer, INFINITE);
    else
        Sleep(microseconds / 1000);
    if (timer)
        CloseHandle(timer);
}
