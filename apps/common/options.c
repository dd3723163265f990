#include "common/options.h"

#include "common/device.h"
#include "common/messages.h"
#include "common/sizes.h"
#include "common/system.h"
#include "common/timing.h"

#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// getopt_long returns FIRST_CODE plus a setting's place, which is clear of all letters.
enum { MOST_SETTINGS = 32, FIRST_CODE = 256 };

static bool quiet, verbose, help, version;

static const struct setting shared[] = {
    {"device", "WHICH", "a number, part of a name, gpu or cpu; `list` shows them (default: a GPU)",
     .text = &device_wishes.name},
    {"memory", "MIB", "use at most this much of the device's memory",
     .whole = &device_wishes.mebibytes, .least = 1, .most = 1e9},
    {"time", "ROUNDS", "do the work ROUNDS times, and print the shortest time",
     .whole = &timed_rounds, .least = 1, .most = 1e6},
    {"verbose", NULL, "say which device and methods are used", .flag = &verbose},
    {"quiet", NULL, "show no progress and no notes", .flag = &quiet},
    {"version", NULL, "print the version", .flag = &version},
    {"help", NULL, "print this text", .flag = &help},
    {0},
};

// The place of `word` among words between bars, from 1; 0 if it is not there.
static int place_among(const char *words, const char *word)
{
    for (int place = 1; *words; place++) {
        const size_t length = strcspn(words, "|");
        if (length == strlen(word) && !strncasecmp(words, word, length))
            return place;
        words += length + (words[length] == '|');
    }
    return 0;
}

static void set(const struct setting *setting, const char *given)
{
    if (!setting->value) {
        *setting->flag = true;
    } else if (setting->text) {
        *setting->text = given;
    } else if (setting->choice) {
        if (!(*setting->choice = place_among(setting->value, given)))
            misuse("--%s takes %s, not `%s`", setting->name, setting->value, given);
    } else {
        char *end;
        const double number = strtod(given, &end);
        if (end == given || *end || !(number >= setting->least && number <= setting->most) ||
            (setting->whole && number != floor(number)))
            misuse("--%s takes a %snumber from %.10g to %.10g, not `%s`", setting->name,
                   setting->whole ? "whole " : "", setting->least, setting->most, given);
        if (setting->whole)
            *setting->whole = (size_t)number;
        else
            *setting->number = number;
    }
}

static void print_settings(const struct setting *settings)
{
    enum { INDENT = 20 };
    if (settings)
        putchar('\n');
    for (const struct setting *s = settings; s && s->name; s++) {
        int used = printf("  --%s%s%s", s->name, s->value ? "=" : "", s->value ? s->value : "");
        if (used >= INDENT) {
            putchar('\n');
            used = 0;
        }
        printf("%*s%s\n", INDENT - used, "", s->help);
    }
}

static void answer_questions(const struct command_line *line)
{
    if (help) {
        fputs(line->usage, stdout);
        print_settings(line->settings);
        print_settings(line->more);
        print_settings(shared);
    } else if (version) {
        printf("%s %s\n", program_name(), VERSION);
    } else if (device_wishes.name && !strcmp(device_wishes.name, "list")) {
        devices_print(stdout);
    } else {
        return;
    }
    exit(0);
}

static const char *take_subcommand(struct command_line *line)
{
    if (!line->operand_count)
        misuse("say what to do: %s", line->subcommands);
    const char *word = *line->operands++;
    line->operand_count--;
    if (!(line->subcommand = place_among(line->subcommands, word)))
        misuse("`%s` is not one of %s", word, line->subcommands);
    return word;
}

void options_parse(struct command_line *line, int argc, char **argv)
{
    const struct setting *all[MOST_SETTINGS];
    struct option table[MOST_SETTINGS + 1] = {0};
    bool given[MOST_SETTINGS] = {0};
    int count = 0;
    const struct setting *const lists[] = {shared, line->settings, line->more};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        for (const struct setting *s = lists[i]; s && s->name; s++, count++) {
            all[count] = s;
            table[count] = (struct option){s->name, s->value ? required_argument : no_argument,
                                           NULL, FIRST_CODE + count};
        }

    argv[0] = (char *)program_name();
    for (int code; (code = getopt_long(argc, argv, "h", table, NULL)) != -1;) {
        if (code == 'h') {
            help = true;
        } else if (code >= FIRST_CODE && code < FIRST_CODE + count) {
            set(all[code - FIRST_CODE], optarg);
            given[code - FIRST_CODE] = true;
        } else {
            fprintf(stderr, "Try `%s --help`.\n", argv[0]);
            exit(2);
        }
    }
    verbosity = quiet ? QUIET : verbose ? VERBOSE : NORMAL;
    answer_questions(line);

    line->operands = argv + optind;
    line->operand_count = argc - optind;
    if (!line->subcommands)
        return;
    const char *word = take_subcommand(line);
    for (int i = 0; i < count; i++)
        if (given[i] && all[i]->only && !place_among(all[i]->only, word))
            misuse("--%s is for %s, not for %s", all[i]->name, all[i]->only, word);
}

void options_expect(const struct command_line *line, int least, int most, const char *names)
{
    if (line->operand_count < least || line->operand_count > most)
        misuse("expected %s, but got %d file name%s", names, line->operand_count,
               line->operand_count == 1 ? "" : "s");
}
