/* The commands that an answer offers to run next. */
#ifndef HF_ANSWERS_SUGGEST_H
#define HF_ANSWERS_SUGGEST_H

#include "answers/request.h"
#include "base/document.h"
#include "base/sink.h"

/* One word of a command, quoted for the user's shell. */
void hf_write_word(hf_sink *out, hf_text word);

/*
 * Writes " --NAME VALUE" for each option of this run that decides how a file is read and named, and
 * that `command` takes too. Without them, it might not know the names that this run printed.
 */
void hf_write_reading_options(hf_sink *out, const hf_request *request, const char *command);

/* Adds "next: heapflame COMMAND FILE TARGET", as words and as data. `target` may be empty. */
void hf_suggest(hf_document *document, const hf_request *request, const char *command,
                const char *path, hf_text target);

/* The same for one object, after a line that says what for. */
void hf_suggest_for_id(hf_document *document, const hf_request *request, const char *purpose,
                       const char *command, uint64_t id);

#endif
