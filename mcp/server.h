/* The Model Context Protocol over two descriptors, one call at a time. It offers only tools. */
#ifndef HF_MCP_SERVER_H
#define HF_MCP_SERVER_H

#include "answers/request.h"
#include "base/json_writer.h"

/* Whether there is such a tool and, unless `argument` is NULL, it takes that. */
typedef bool hf_tool_test(const char *tool, const char *argument);

typedef struct {
    hf_tool_test *offers;
    void (*list)(hf_json_writer *json); /* puts an object for each tool */
    /* `arguments` is a JSON object. */
    hf_status (*call)(hf_sink *out, const void *context, hf_session *session, const char *tool,
                      hf_text arguments, hf_error *err);
    const void *context;
    bool shows_strings;
} hf_tools;

/*
 * The observer of progress that a server needs. During a call, it answers pings, takes note of
 * cancellations and tells the client of the progress.
 */
void hf_mcp_on_progress(const char *activity, uint64_t done_bytes, uint64_t total_bytes);

/* Returns when the input ends. Until then, the limit on memory ends a question, not the process. */
hf_status hf_mcp_serve(int input, int output, const hf_tools *tools, hf_error *err);

#endif
