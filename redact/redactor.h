/* What becomes of a text, by the use that a file makes of it. One text can have several uses. */
#ifndef HF_REDACT_REDACTOR_H
#define HF_REDACT_REDACTOR_H

#include "base/pattern.h"
#include "heapsnap/graph.h"
#include "redact/tokens.h"

/* A member of every copy, which tells it from a recording that cannot be made again. */
#define HF_REDACTED_MARK "\"redacted_by\":\"heapflame\""

typedef enum {
    HF_USE_VALUE,       /* a string, a number, source text or a RegExp's source */
    HF_USE_HASH,        /* of a string, by which a guess could be checked */
    HF_USE_KEY,         /* a property's name */
    HF_USE_DATA_KEY,    /* the same, in an object that is used as a dictionary */
    HF_USE_VARIABLE,    /* in a scope */
    HF_USE_FUNCTION,    /* a function's name */
    HF_USE_CLASS,       /* an object's */
    HF_USE_ELEMENT,     /* a DOM element's tag, with its attributes */
    HF_USE_ADDRESS,     /* a script's path or URL */
    HF_USE_ENGINE,      /* the engine's name for a part of its own, which may quote one of those */
    HF_USE_BOOKKEEPING, /* a text that cannot be the user's */
    HF_USE_COUNT,
} hf_text_use;

/* For a function in a stack, where V8 has a few of its own, such as "(root)" and "(V8 API)". */
hf_text_use hf_use_of_frame_name(hf_text name);

/* Serves all the files of one call, so that they stay comparable. */
typedef struct {
    hf_tokens tokens;
    const hf_graph *graph;    /* the one that is being redacted, for the uses that only it has */
    const hf_pattern *keep;   /* names to spare; may be NULL */
    bool is_strict;           /* the program's own names are hidden too */
    hf_strings runtime_names; /* of functions and classes that are not the program's own */
    uint64_t replaced[HF_USE_COUNT];
} hf_redactor;

hf_status hf_redactor_open(hf_redactor *out, const hf_pattern *keep, bool is_strict, hf_error *err);
void hf_redactor_close(hf_redactor *redactor);

/* Puts into a string builder what may be shared of the text, and counts it if that differs. */
hf_text hf_redact(hf_sink *buffer, hf_redactor *redactor, hf_text_use use, hf_text text);

#endif
