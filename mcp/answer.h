/* Answers an agent's question: from files alone, within the limit on memory, and briefly. */
#ifndef HF_MCP_ANSWER_H
#define HF_MCP_ANSWER_H

#include "answers/answers.h"
#include "mcp/server.h"

/* Writes text or JSON of under 16 kB, which says how to get the rest, and what to call next. */
hf_status hf_mcp_answer(hf_sink *out, hf_answerer *answerer, const hf_request *request,
                        hf_tool_test *offers, hf_error *err);

#endif
