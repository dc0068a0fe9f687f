/*
 * What no output may have, even where a program's source has it: names that no programmer would
 * write, and the secret parts of addresses. heapsnap/names/ asks a snapshot's names for more.
 */
#ifndef HF_BASE_PRIVACY_H
#define HF_BASE_PRIVACY_H

#include "base/sink.h"

/* Stands for a name that is data. */
#define HF_HIDDEN_NAME "[key]"

enum { HF_LONGEST_KEY = 48 };

/* Whether a name cannot be a programmer's, as an e-mail address or a service's credential. */
bool hf_name_is_data(hf_text name);

/* A function's or a class's name, or HF_HIDDEN_NAME. It may be long, and may have parts. */
hf_text hf_public_function_name(hf_text name);

/* The same for a name that is nearly always a built-in class's, however odd it looks. */
hf_text hf_public_builtin_name(hf_text name);

/* Removes the next word of a name such as "Connect(App)", and the character after it. */
hf_text hf_next_word(hf_text *rest);

/* Whether a file's ending, such as "mjs", is a script's, and whether a path has such an ending. */
bool hf_is_script_ending(hf_text ending);
bool hf_is_script_file(hf_text path);

/* Whether a script's URL is no script file's, and so probably that of the page that it is in. */
bool hf_is_url_of_page(hf_text url);

/* A script's path or URL without its query and fragment, or a data: URL's text. */
hf_text hf_without_query(hf_text url);

/* Whether hf_write_public_url may leave out more than hf_without_query does. */
bool hf_url_may_have_secret(hf_text url);

/* Leaves out the query, a user and password, and the parts of a page's route that are data. */
void hf_write_public_url(hf_sink *out, hf_text url);

#endif
