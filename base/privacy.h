/*
 * The one rule for which names and addresses are the program's, and which its users'. Every output
 * passes through it. docs/privacy.md says what it cannot tell.
 */
#ifndef HF_BASE_PRIVACY_H
#define HF_BASE_PRIVACY_H

#include "base/sink.h"

/* Stands for a name that is data. */
#define HF_HIDDEN_NAME "[key]"

/*
 * Whether a name that a program may have computed is data: a property's, a function's, a symbol's
 * description. It is, unless it reads like something that a programmer would write.
 */
bool hf_name_is_data(hf_text name);

/* A function's or a class's name, or HF_HIDDEN_NAME. It may be long, and may have parts. */
hf_text hf_public_function_name(hf_text name);

/* The same for a name that is nearly always a built-in class's, however odd it looks. */
hf_text hf_public_builtin_name(hf_text name);

/* A script's path or URL without its query and fragment, or a data: URL's text. */
hf_text hf_without_query(hf_text url);

/* Writes that, and without a user and password before the host. */
void hf_write_public_url(hf_sink *out, hf_text url);

#endif
