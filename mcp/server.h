/* The Model Context Protocol over two descriptors, one call at a time. It offers only tools. */
#ifndef HF_MCP_SERVER_H
#define HF_MCP_SERVER_H

#include "answers/request.h"
#include "base/json_writer.h"

/* Whether there is such a tool and, unless `argument` is NULL, it takes that. */
typedef bool hf_tool_test(const char *tool, const char *argument);

typedef struct {
    hf_tool_test *offers;
    void (*list)(hf_json_writer *json, hf_tool_test *offers); /* puts an object for each tool */
    /* `arguments` is a JSON object. */
    hf_status (*call)(hf_sink *out, const void *context, hf_session *session, const char *tool,
                      hf_text arguments, hf_error *err);
    const void *context;
    bool shows_strings, runs_programs;
} hf_tools;

/*
 * The observer of progress that a server needs. During a call, it answers pings, takes note of
 * cancellations and tells the client of the progress.
 */
void hf_mcp_on_progress(const char *activity, uint64_t done_bytes, uint64_t total_bytes);

/* The observer of notes. The last of a call's notes follow its answer. */
void hf_mcp_on_note(hf_text message);

/* Whether the client has cancelled the present call, or has gone. It attends to pings too. */
bool hf_mcp_is_abandoned(void);

/* Returns when the input ends. Until then, the limit on memory ends a question, not the process. */
hf_status hf_mcp_serve(int input, int output, const hf_tools *tools, hf_error *err);

#endif
