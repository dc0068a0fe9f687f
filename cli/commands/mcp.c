/* heapflame mcp */
#include "cli/options.h"
#include "cli/terminal.h"
#include "cli/tools.h"

#include <unistd.h>

static const hf_option options[] = {HF_SHOW_STRINGS_OPTION, HF_SOURCE_MAPS_OPTION, {0}};

static hf_status serve(hf_invocation *run, hf_error *err)
{
    hf_observer terminal = hf_terminal_observer(hf_arg_given(run, "timings"));
    hf_set_observer(
        (hf_observer){.on_progress = hf_mcp_on_progress, .on_phase_end = terminal.on_phase_end});
    hf_tools tools = hf_commands_as_tools(run);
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
        "drops the oldest to stay within --max-memory. It runs no code, opens no port and\n"
        "writes no file. Without --show-strings, no answer has the contents of a string.",
    .examples = "heapflame mcp\n"
                "heapflame mcp --source-maps dist --max-memory 4GB",
    .options = {options},
    .run = serve,
};
