/*
 * Keeps the files that questions have read, so that the next question finds its heap loaded and
 * analyzed. An answer from a session is the same as one from a fresh run.
 */
#ifndef HF_ANSWERS_LOAD_SESSION_H
#define HF_ANSWERS_LOAD_SESSION_H

#include "answers/load/input.h"

hf_session *hf_session_new(void);
void hf_session_free(hf_session *session);

/*
 * Like hf_input_read, but from the request's session, if it has one and the file is unchanged. The
 * caller may ask the heap for more analyses, changes nothing else, and clears *out as usual.
 */
hf_status hf_input_borrow(hf_input *out, const hf_request *request, const char *path,
                          hf_error *err);

/* The same for a command that has no use for a profile. */
hf_status hf_input_borrow_heap(hf_input *out, const hf_request *request, const char *path,
                               hf_error *err);

/*
 * Frees the input that was used longest ago and is not on loan. False if there is none. It
 * allocates nothing, and any thread may call it while a question is being answered.
 */
bool hf_session_drop_oldest(hf_session *session);

#endif
