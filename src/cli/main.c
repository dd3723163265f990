#include "cli/commands.h"
#include "cli/options.h"

int main(int count, char **arguments)
{
    EACH_ENTRY (entry, entries)
        if (entry->run && count > 1 && strcmp(arguments[1], entry->name) == 0)
            return entry->run(arguments + 1);
    return command_run(arguments);
}
