/* Reads single values out of the inspector's messages. A path is keys with dots between them. */
#ifndef HF_INSPECTOR_MESSAGE_H
#define HF_INSPECTOR_MESSAGE_H

#include "base/sink.h"

/* Where the reply to Runtime.evaluate has its value. */
#define HF_VALUE "result.result.value"

/* Checks that all of it is a JSON object. The other functions read only as far as they must. */
hf_status hf_message_check(hf_text message, hf_error *err);

/* Adds a string to the sink, and says whether there was one. */
bool hf_message_write(hf_sink *out, hf_text message, const char *path);

/* A copy of a string, or of "". The caller frees it. */
char *hf_message_string(hf_text message, const char *path);

/* The JSON of an object or an array, within the message; or empty text. */
hf_text hf_message_part(hf_text message, const char *path);

/* A size, a count or an id, below 2^50; 1 or 0 for a boolean; or else -1. Fractions are dropped. */
int64_t hf_message_number(hf_text message, const char *path);

/* `{"KEY":"TEXT"}`. The caller frees it. */
char *hf_params_of(const char *key, const char *text);

#endif
