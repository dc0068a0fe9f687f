/* The table of commands as MCP's tools: those that answer in text and in JSON. */
#ifndef HF_CLI_TOOLS_H
#define HF_CLI_TOOLS_H

#include "cli/command.h"
#include "mcp/server.h"

/* The options of `heapflame mcp` itself apply to every call. It must outlive the result. */
hf_tools hf_commands_as_tools(const hf_invocation *server);

#endif
