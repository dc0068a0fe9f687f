#include "base/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#define AS_IN_JAVASCRIPT                                                                           \
    (PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_ALT_BSUX | PCRE2_ALLOW_EMPTY_CLASS |              \
     PCRE2_MATCH_UNSET_BACKREF | PCRE2_DOLLAR_ENDONLY | PCRE2_DOTALL)

/* What a search changes, even through a const pattern. */
typedef struct {
    pcre2_match_data *scratch;
    int failure;
} search_state;

struct hf_pattern {
    char *source;
    pcre2_code *code;
    search_state *search;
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

static hf_status fail(hf_error *err, const char *source, const char *fault, int code,
                      const char *advice)
{
    enum { QUOTED_BYTES = 200 };
    PCRE2_UCHAR reason[128];
    pcre2_get_error_message(code, reason, sizeof reason);
    return hf_fail(err, HF_USAGE, HF_NO_OFFSET, "'%.*s' %s: %s\n%s",
                   HF_TEXT_ARGS(hf_text_clip(hf_text_of(source), QUOTED_BYTES)), fault,
                   (const char *)reason, advice);
}

hf_status hf_pattern_compile(hf_pattern **out, const char *source, hf_error *err)
{
    pcre2_general_context *memory = pcre2_general_context_create(allocate, release, NULL);
    pcre2_compile_context *context = pcre2_compile_context_create(memory);
    int failure = 0;
    size_t offset = 0;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)source, PCRE2_ZERO_TERMINATED, AS_IN_JAVASCRIPT,
                                     &failure, &offset, context);
    pcre2_compile_context_free(context);
    pcre2_general_context_free(memory);
    *out = NULL;
    if (!code)
        return fail(err, source, "is not a regular expression", failure,
                    "To match a sign such as ( or - itself, put a backslash before it.");
    *out = HF_NEW(hf_pattern, 1);
    **out = (hf_pattern){hf_text_copy(hf_text_of(source)), code, HF_NEW(search_state, 1)};
    *(*out)->search = (search_state){pcre2_match_data_create_from_pattern(code, NULL), 0};
    return HF_OK;
}

void hf_pattern_free(hf_pattern *pattern)
{
    if (!pattern)
        return;
    pcre2_match_data_free(pattern->search->scratch);
    pcre2_code_free(pattern->code);
    hf_free(pattern->search);
    hf_free(pattern->source);
    hf_free(pattern);
}

bool hf_pattern_matches(const hf_pattern *pattern, hf_text text)
{
    if (!pattern || pattern->search->failure)
        return false;
    int result = pcre2_match(pattern->code, (PCRE2_SPTR)(text.length ? text.data : ""), text.length,
                             0, 0, pattern->search->scratch, NULL);
    if (result < PCRE2_ERROR_NOMATCH)
        pattern->search->failure = result;
    return result >= 0;
}

hf_status hf_pattern_status(const hf_pattern *pattern, hf_error *err)
{
    if (!pattern || !pattern->search->failure)
        return HF_OK;
    return fail(err, pattern->source, "takes too many steps to match", pattern->search->failure,
                "Avoid a repeat inside a repeat, such as (a+)+.");
}
