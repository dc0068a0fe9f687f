/* Quotes the words of a command for the shell that the user will paste it into. */
#ifndef HF_BASE_SHELL_H
#define HF_BASE_SHELL_H

#include "base/sink.h"

typedef enum { HF_SHELL_POSIX, HF_SHELL_CMD, HF_SHELL_POWERSHELL } hf_shell;

/* As the environment tells. */
hf_shell hf_users_shell(void);

enum { HF_MOST_SHELL_ESCAPES = 5 };

/* One way to write a word. The report's page is given these, and quotes by them too. */
typedef struct {
    const char *quote;
    const char *only;  /* the characters that the word may have, or NULL for any */
    const char *never; /* those that it may not have, or NULL */
    struct {
        const char *character, *replacement;
    } escapes[HF_MOST_SHELL_ESCAPES];
    bool doubles_backslashes; /* before an escape, and before the closing quote */
} hf_quoting;

/* The first that suits a word is used. The last suits any word, and is followed by NULL. */
const hf_quoting *const *hf_quotings_of(hf_shell shell);

void hf_write_shell_word(hf_sink *sink, hf_text word, hf_shell shell);

/* The same for a POSIX shell. */
void hf_sink_shell(hf_sink *sink, hf_text word);

#endif
