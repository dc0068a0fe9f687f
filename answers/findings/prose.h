/* The sentences that are made from a finding. */
#ifndef HF_ANSWERS_FINDINGS_PROSE_H
#define HF_ANSWERS_FINDINGS_PROSE_H

#include "base/sink.h"
#include "heapsnap/leaks/finding.h"

/* "server.js:14", or the file alone. */
void hf_write_place(hf_sink *out, hf_place place);

/* "sendHeartbeat (server.js:20)", or "the function at app.js:12, in describeRequest". */
void hf_write_definition(hf_sink *out, hf_definition function);

/* "bus is declared at store.js:2"; nothing if that is unknown. */
void hf_write_declaration(hf_sink *out, const hf_finding *finding);

/* "gains 1.3 MB and 400 functions per interval". */
void hf_write_rate(hf_sink *out, const hf_finding *finding);

/* "2,100 uncleared intervals calling sendHeartbeat (server.js:20)"; nothing for a plain cause. */
void hf_write_cause(hf_sink *out, const hf_finding *finding, hf_cause_facts facts);

/* Whether that sentence names the finding's callback. */
bool hf_cause_names_callback(hf_cause cause);

/* Each of these adds a few lines. */
void hf_tell_what(hf_names *out, const hf_finding *finding);
void hf_tell_where(hf_names *out, const hf_finding *finding);
void hf_tell_notes(hf_names *out, const hf_finding *finding);

#endif
