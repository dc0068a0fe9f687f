/* The limits that `check` applies, and the file that holds them. docs/ci.md gives its format. */
#ifndef HF_GATE_BUDGETS_H
#define HF_GATE_BUDGETS_H

#include "base/error.h"

typedef enum {
    HF_SELECT_CLASS,
    HF_SELECT_HOLDER,
    HF_SELECT_FILE,
    HF_SELECT_PACKAGE,
    HF_SELECT_SITE,
    HF_SELECT_CATEGORY,
    HF_SELECT_TOTAL,
} hf_selector;

typedef enum { HF_LIMIT_GROWTH, HF_LIMIT_BYTES, HF_LIMIT_COUNT, HF_LIMIT_TYPE_COUNT } hf_limit_type;

typedef struct {
    bool given, is_percent;
    int64_t amount;
    double percent;
} hf_limit;

typedef struct {
    hf_selector selector;
    char *pattern; /* NULL for the total */
    char *reason;  /* may be NULL */
    bool may_be_absent;
    hf_limit limits[HF_LIMIT_TYPE_COUNT];
} hf_rule;

typedef HF_ARRAY(hf_rule) hf_rules;

/* Zeroed, it has no limits. */
typedef struct {
    hf_limit total[HF_LIMIT_TYPE_COUNT];
    bool include_engine;
    hf_rules rules, ignored;
} hf_budgets;

/* The caller clears *out in any case. */
hf_status hf_budgets_parse(hf_budgets *out, hf_text text, hf_error *err);
void hf_budgets_clear(hf_budgets *budgets);

/* "2MB", or for growth also "5%". */
bool hf_parse_limit(hf_limit *out, hf_limit_type type, hf_text text);

/* The words that the file has for them, such as "class" and "max_bytes". */
const char *hf_selector_name(hf_selector selector);
const char *hf_limit_name(hf_limit_type type);

#endif
