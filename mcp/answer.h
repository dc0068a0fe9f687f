/* Answers an agent's question: from files alone, within the limit on memory, and briefly. */
#ifndef HF_MCP_ANSWER_H
#define HF_MCP_ANSWER_H

#include "answers/answers.h"
#include "mcp/server.h"

typedef struct hf_agent {
    hf_sink *out;
    hf_tool_test *offers;
} hf_agent;

/* Makes the request's answer go to the agent, as hf_mcp_answer's does. The agent must outlive it.
 */
void hf_mcp_confine(hf_request *request, const hf_agent *agent);

/* Writes text or JSON of under 16 kB, which says how to get the rest, and what to call next. */
hf_status hf_mcp_answer(hf_sink *out, hf_answerer *answerer, const hf_request *request,
                        hf_tool_test *offers, hf_error *err);

#endif
