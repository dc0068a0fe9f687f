/* What the viewer's worker calls in the WebAssembly module. */
#include "cli/ask.h"
#include "base/outfile.h"
#include "cli/terminal.h"
#include "wasm/host.h"

/*
 * Writes the answer to standard output, or else the command line's message to standard error. The
 * heap stays loaded for the next question.
 */
bool hf_viewer_ask(const char *command, const char *arguments);

HF_EXPORT(ask) bool hf_viewer_ask(const char *command, const char *arguments)
{
    static hf_session *session;
    if (!session)
        session = hf_session_new();
    hf_error err = {0};
    hf_outfile out;
    hf_status status = hf_outfile_open(&out, NULL, &err);
    if (status == HF_OK)
        status = hf_ask(&out.sink, session, command, hf_text_of(arguments), &err);
    status = hf_outfile_close(&out, status, &err);
    if (status != HF_OK)
        hf_terminal_error(&err);
    return status == HF_OK;
}
