/* Scripts with which shells complete clsan's arguments. */
#include "cli/manual.h"
#include "cli/options.h"
#include "report/pages.h"

/* Names with spaces between them. */
static struct text option_names, commands, groups, kinds;

/* Bash splits a word at `=`. Once the program is named, the rest is its own. */
static void print_bash(void)
{
    printf(
        "_clsan() {\n"
        "    local now=${COMP_WORDS[COMP_CWORD]} name=${COMP_WORDS[COMP_CWORD-1]} lead= words= i\n"
        "    [[ $name == = ]] && name=${COMP_WORDS[COMP_CWORD-2]}\n"
        "    [[ $now == = ]] && now=\n"
        "    COMPREPLY=()\n"
        "    if [[ ' %s' != *\" ${COMP_WORDS[1]} \"* || ${COMP_WORDS[1]} == profile ]]; then\n"
        "        for ((i = 1; i < COMP_CWORD; i++)); do\n"
        "            [[ ${COMP_WORDS[i]} == [-=]* || ${COMP_WORDS[i]} == profile ||\n"
        "                ${COMP_WORDS[i-1]} == = ]] || return 0\n"
        "        done\n"
        "    fi\n"
        "    if [[ $name == --check ]]; then\n"
        "        lead=${now%%\"${now##*,}\"}\n"
        "        [[ ${now#\"$lead\"} == -* ]] && lead+=-\n"
        "        words='%s'\n"
        "    elif [[ $name == explain ]]; then\n"
        "        words='%s'\n"
        "    elif [[ $now == -* ]]; then\n"
        "        words='%s'\n"
        "    elif [[ $COMP_CWORD == 1 && $now != */* ]]; then\n"
        "        words=\"%s$(compgen -c -- \"${now:-.}\")\"\n"
        "    fi\n"
        "    mapfile -t COMPREPLY < <(compgen -P \"$lead\" -W \"$words\" -- \"${now#\"$lead\"}\")\n"
        "    [[ ${COMPREPLY[0]-} == *= ]] && compopt -o nospace 2>/dev/null\n"
        "    return 0\n"
        "}\n"
        "complete -o default -F _clsan clsan\n",
        commands.bytes, groups.bytes, kinds.bytes, option_names.bytes, commands.bytes);
}

/* For the inside of single quotes, less the characters that a shell's specification would read. */
static void print_plain(const char *help)
{
    for (; *help; help++)
        if (!strchr("'`[]\\", *help))
            putchar(*help);
}

static void print_zsh(void)
{
    printf("#compdef clsan\n"
           "if [[ $words[2] == explain && $CURRENT == 3 ]]; then\n"
           "    compadd %s\n"
           "    return\n"
           "fi\n"
           "[[ $CURRENT == 2 && $PREFIX != -* ]] && compadd %s\n"
           "_arguments -S \\\n",
           kinds.bytes, commands.bytes);
    EACH_ENTRY (option, entries) {
        if (!is_option(option))
            continue;
        printf("    '%s%s[", option->name, *option->value ? "=-" : "");
        print_plain(option->help);
        if (strcmp(option->name, "--check") == 0)
            printf("]:group:_sequence compadd - %s' \\\n", groups.bytes);
        else
            printf("]%s' \\\n", !*option->value       ? ""
                                : needs_value(option) ? ":value:_files"
                                                      : "::value:_files");
    }
    puts("    '*:argument:_files'");
}

static void print_fish(void)
{
    printf("complete -c clsan -n __fish_use_subcommand -a '%s'\n"
           "complete -c clsan -n '__fish_seen_subcommand_from explain' -f -a '%s'\n"
           "complete -c clsan -l check -x -a '%s'\n",
           commands.bytes, kinds.bytes, groups.bytes);
    EACH_ENTRY (option, entries) {
        if (!is_option(option))
            continue;
        printf("complete -c clsan -l %s%s -d '", option->name + 2,
               needs_value(option) ? " -r" : "");
        print_plain(option->help);
        puts("'");
    }
}

bool print_completion(const char *shell)
{
    if (strchr(shell, ' ') || !word_in(shell, "bash zsh fish"))
        return false;
    EACH_ENTRY (entry, entries) {
        if (is_option(entry))
            text_format(&option_names, "%s%s ", entry->name, needs_value(entry) ? "=" : "");
        else if (entry->run)
            text_format(&commands, "%s ", entry->name);
    }
    add_groups(&groups, GROUPS_ALL, " ");
    text_add(&groups, " all none");
    add_kinds(&kinds, " ");
    (*shell == 'b' ? print_bash : *shell == 'z' ? print_zsh : print_fish)();
    return true;
}
