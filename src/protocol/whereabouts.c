#include "protocol/whereabouts.h"

#include "base/text.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

struct whereabouts *whereabouts_map(const char *folder, bool makes)
{
    struct text path = {0};
    text_format(&path, "%s/whereabouts", folder);
    const int file = open(text_string(&path), O_RDWR | O_CLOEXEC | (makes ? O_CREAT : 0), 0600);
    text_free(&path);
    if (file < 0)
        return NULL;
    void *mapped =
        makes && posix_fallocate(file, 0, sizeof(struct whereabouts)) != 0
            ? MAP_FAILED
            : mmap(NULL, sizeof(struct whereabouts), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return mapped == MAP_FAILED ? NULL : mapped;
}

double monotonic_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
