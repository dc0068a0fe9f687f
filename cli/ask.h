/*
 * Questions in JSON, for front ends that have no command line: MCP and the viewer.
 *
 *     {"file": "app.heapsnapshot", "target": "sessions", "limit": 10, "source-maps": ["dist"]}
 *
 * The keys are `file` or `files`, `target`, `offset` (rows to skip), and the command's own options.
 * A command that runs a program takes `command` or `url` in place of files.
 */
#ifndef HF_CLI_ASK_H
#define HF_CLI_ASK_H

#include "answers/failure.h"
#include "answers/load/session.h"
#include "cli/command.h"

/* Whether a front end lets its questions have this option. */
typedef bool hf_option_filter(const hf_option *option);

static inline bool hf_takes_url(const hf_command *command)
{
    return hf_option_named(command, "click") != NULL;
}

/* Reads and checks the arguments. The caller clears *out in any case. */
hf_status hf_invocation_read(hf_invocation *out, const hf_command *command, hf_text arguments,
                             hf_option_filter *is_allowed, hf_error *err);

/*
 * Writes the answer to `out`: a document as JSON, unless `format` is given. It writes no file.
 * A failure has no answer to hold its warnings, so they go to standard error.
 */
hf_status hf_ask(hf_sink *out, hf_session *session, const char *command, hf_text arguments,
                 hf_error *err);

#endif
