/* The list of commands. */
#include "cli/command.h"

#include <stdlib.h>

#define HF_COMMAND(name) extern const hf_command hf_##name##_command;
#include "commands.inc"
#undef HF_COMMAND

static const hf_command *commands[] = {
#define HF_COMMAND(name) &hf_##name##_command,
#include "commands.inc"
#undef HF_COMMAND
    NULL,
};

const hf_option hf_common_options[] = {
    {"max-memory", HF_OPTION_BYTES, "SIZE",
     "Stop rather than use more (default: 90% of free memory)"},
    {"threads", HF_OPTION_COUNT, "N", "Use at most N threads; the output is the same"},
    {"timings", HF_OPTION_FLAG, NULL, "Print the time and memory of each phase"},
    {"help", HF_OPTION_FLAG, NULL, "Show this help"},
    {0},
};

bool hf_is_common_option(const hf_option *option)
{
    const hf_option *common = hf_common_options;
    while (common->name && common != option)
        common++;
    return common == option;
}

static int by_rank(const void *a, const void *b)
{
    return HF_ORDER((*(const hf_command *const *)a)->rank, (*(const hf_command *const *)b)->rank);
}

const hf_command *const *hf_commands(void)
{
    static bool sorted;
    size_t count = 0;
    while (commands[count])
        count++;
    if (!sorted)
        qsort(commands, count, sizeof(const hf_command *), by_rank);
    sorted = true;
    return commands;
}

const hf_command *hf_command_named(const char *name)
{
    const hf_command *const *command = hf_commands();
    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}

const hf_option *hf_command_option(const hf_command *command, size_t index)
{
    for (size_t i = 0; i <= HF_MAX_OPTION_GROUPS; i++) {
        const hf_option *option =
            i < HF_MAX_OPTION_GROUPS ? command->options[i] : hf_common_options;
        for (; option && option->name; option++)
            if (index-- == 0)
                return option;
    }
    return NULL;
}

const hf_option *hf_option_named(const hf_command *command, const char *name)
{
    const hf_option *option = NULL;
    for (size_t i = 0; (option = hf_command_option(command, i)); i++)
        if (strcmp(option->name, name) == 0)
            break;
    return option;
}
