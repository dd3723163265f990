#include "os/windows/printing.h"

#include "os/file.h"

#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <windows.h>

static UINT users_code_page;

void print_as_utf8(bool is_on)
{
    if (!users_code_page)
        return;
    fflush(stdout);
    SetConsoleOutputCP(is_on ? CP_UTF8 : users_code_page);
}

static void restore(void)
{
    print_as_utf8(false);
}

__attribute__((constructor)) static void prepare(void)
{
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    users_code_page = os_is_terminal(OS_OUTPUT) ? GetConsoleOutputCP() : 0;
    print_as_utf8(true);
    atexit(restore);
}
