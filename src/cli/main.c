#include "cli/commands.h"
#include "cli/sections.h"
#include "os/symbols.h"

#include <string.h>

static int dispatch(int count, char **arguments)
{
    const char *name = count > 1 ? arguments[1] : "";
    for (const struct section *const *section = sections; *section; section++)
        for (const struct command_entry *command = (*section)->commands; command->name; command++)
            if (strcmp(name, command->name) == 0)
                return command->run(arguments + 1);
    return command_run(arguments);
}

int main(int count, char **arguments)
{
    const int status = dispatch(count, arguments);
    os_forget_symbols();
    return status;
}
