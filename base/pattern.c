#include "base/pattern.h"

#include "base/escape.h"
#include "base/pattern_syntax.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#define AS_IN_JAVASCRIPT                                                                           \
    (PCRE2_UTF | PCRE2_ALT_BSUX | PCRE2_ALLOW_EMPTY_CLASS | PCRE2_MATCH_UNSET_BACKREF |            \
     PCRE2_DOLLAR_ENDONLY | PCRE2_DOTALL)

struct hf_pattern {
    pcre2_code *code;
    pcre2_match_data *scratch;
    pcre2_match_context *limits;
};

static void *allocate(size_t bytes, void *context)
{
    (void)context;
    return hf_alloc(bytes, 1);
}

static void release(void *memory, void *context)
{
    (void)context;
    hf_free(memory);
}

static pcre2_code *compile(int *failure, const char *source, pcre2_general_context *memory)
{
    hf_sink plain = {0};
    hf_write_plain_pattern(&plain, hf_text_of(source));
    hf_sink_putc(&plain, '\0');
    pcre2_compile_context *context = pcre2_compile_context_create(memory);
    size_t offset = 0;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)plain.data, PCRE2_ZERO_TERMINATED,
                                     AS_IN_JAVASCRIPT, failure, &offset, context);
    pcre2_compile_context_free(context);
    hf_sink_free(&plain);
    return code;
}

hf_status hf_pattern_compile(hf_pattern **out, const char *source, hf_error *err)
{
    enum { MOST_BACKTRACKING_STEPS = 100000 };
    pcre2_general_context *memory = pcre2_general_context_create(allocate, release, NULL);
    int failure = 0;
    *out = HF_NEW(hf_pattern, 1);
    **out = (hf_pattern){compile(&failure, source, memory), pcre2_match_data_create(1, memory),
                         pcre2_match_context_create(memory)};
    pcre2_general_context_free(memory);
    pcre2_set_match_limit((*out)->limits, MOST_BACKTRACKING_STEPS);
    if ((*out)->code)
        return HF_OK;

    PCRE2_UCHAR reason[128];
    pcre2_get_error_message(failure, reason, sizeof reason);
    hf_pattern_free(*out);
    *out = NULL;
    return hf_fail(err, HF_USAGE, HF_NO_OFFSET, "'%s' is not a regular expression: %s", source,
                   (const char *)reason);
}

void hf_pattern_free(hf_pattern *pattern)
{
    if (!pattern)
        return;
    pcre2_code_free(pattern->code);
    pcre2_match_data_free(pattern->scratch);
    pcre2_match_context_free(pattern->limits);
    hf_free(pattern);
}

/* Backtracking can take exponential time, as `(a+)+b` does. Then the slower, steady way is used. */
static int search(const hf_pattern *pattern, hf_text text)
{
    enum { WORKSPACE_INTS = 1 << 16 };
    PCRE2_SPTR subject = (PCRE2_SPTR)(text.length ? text.data : "");
    int result =
        pcre2_match(pattern->code, subject, text.length, 0, 0, pattern->scratch, pattern->limits);
    if (result != PCRE2_ERROR_MATCHLIMIT)
        return result;
    int *workspace = HF_NEW(int, WORKSPACE_INTS);
    result = pcre2_dfa_match(pattern->code, subject, text.length, 0, PCRE2_DFA_SHORTEST,
                             pattern->scratch, NULL, workspace, WORKSPACE_INTS);
    hf_free(workspace);
    if (result == PCRE2_ERROR_DFA_UITEM) /* only backtracking can follow a back reference */
        return pcre2_match(pattern->code, subject, text.length, 0, 0, pattern->scratch, NULL);
    return result;
}

bool hf_pattern_matches(const hf_pattern *pattern, hf_text text)
{
    if (!pattern)
        return false;
    int result = search(pattern, text);
    if (result <= PCRE2_ERROR_UTF8_ERR1 && result >= PCRE2_ERROR_UTF8_ERR21) {
        hf_sink valid = {0};
        hf_sink_utf8(&valid, text);
        result = search(pattern, hf_sink_contents(&valid));
        hf_sink_free(&valid);
    }
    return result >= 0;
}
