/* heapflame mcp */
#include "cli/options.h"
#include "cli/terminal.h"
#include "cli/tools.h"

#include <unistd.h>

static const hf_option options[] = {
    {"allow-run", HF_OPTION_FLAG, NULL, "Let the agent run any program, to diagnose it"},
    HF_SHOW_STRINGS_OPTION,
    HF_SOURCE_MAPS_OPTION,
    {0},
};

static hf_status serve(hf_invocation *run, hf_error *err)
{
    hf_observer terminal = hf_terminal_observer(hf_arg_given(run, "timings"));
    hf_tools tools = hf_commands_as_tools(run);
    hf_set_observer((hf_observer){.on_progress = hf_mcp_on_progress,
                                  .on_phase_end = terminal.on_phase_end,
                                  .on_note = tools.runs_programs ? hf_mcp_on_note : NULL});
    return hf_mcp_serve(STDIN_FILENO, STDOUT_FILENO, &tools, err);
}

const hf_command hf_mcp_command = {
    .name = "mcp",
    .rank = 200,
    .operands = "",
    .summary = "Answer a coding agent's questions, as an MCP server",
    .description =
        "Speaks the Model Context Protocol on standard input and output. Its tools are\n"
        "the commands that answer in text. It keeps files loaded between questions, and\n"
        "drops the oldest to stay within --max-memory. Without --show-strings, no answer\n"
        "has the contents of a string.\n"
        "\n"
        "It runs no code, opens no port and writes no file, unless you give --allow-run.\n"
        "That adds the tools `diagnose` and `peak`, and so gives the agent what a shell\n"
        "would.",
    .examples = "heapflame mcp\n"
                "heapflame mcp --source-maps dist --max-memory 4GB",
    .options = {options},
    .run = serve,
};
