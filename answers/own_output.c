#include "answers/own_output.h"

#include "base/pattern.h"
#include "base/source.h"

#include <assert.h>

/* An SQLite database has its schema at the end of its first page, which is the longest way in. */
enum { HEAD_BYTES = 1 << 16 };

/* Text and Markdown carry no mark, but their first line is a verdict, a total or a table's head. */
#define HEADLINE                                                                                   \
    "(Leak|No leak|No verdict|Suspect|Change in|Total|Peak)\\b[^\\n]*[:,]"                         \
    "|(Within|Over) the [^\\n]*budget|No [^\\n]*match|[^\\n]* in all\\n|[ |]*Id[ |]+Class"         \
    "|[^\\n#]*\\b\\d[\\d.,]* [kMGT]?B\\b"

/* How each kind of output starts. */
static const char *const signatures[] = {
    "^(### )?(" HEADLINE ")",
    "^\\{\\s*\"schema\": \\d+,\\s*\"warnings\"",
    "^\\s*\\{.*\"heapflame_baseline\"\\s*:",
    "^[^\\n]*\"exporter\":\"heapflame@",
    "^[a-z_,]*\\b((shallow|retained|wasted|delta)_bytes|path,target|holder,path|subject,passed)\\b",
    "^name,file,line,(weight|self,total|delta)\\b",
    "^<\\?xml[^>]*>\\n<testsuites name=\"heapflame",
    "^<\\?xml[^>]*>\\n<svg [^>]* data-top=[^>]* data-unit=",
    "^\\x32\\x00\\x32\\x09heapflame", /* pprof */
    "^<!doctype html>.*content=\"[^\"]*'nonce-heapflame'",
};

static bool matches(const char *signature, hf_text head)
{
    hf_pattern *pattern = NULL;
    hf_error err;
    (void)hf_pattern_compile(&pattern, signature, &err);
    assert(pattern);
    bool is_found = hf_pattern_matches(pattern, head);
    hf_pattern_free(pattern);
    return is_found;
}

static bool is_export(hf_text head)
{
    return hf_text_starts(head, "SQLite format 3") &&
           hf_text_contains(head, "CREATE TABLE totals (\n  total_bytes INTEGER,\n  node_count");
}

bool hf_is_own_output(const char *path)
{
    hf_source *in = NULL;
    hf_error unreadable;
    if (hf_source_open(&in, path, &unreadable) != HF_OK)
        return false;
    hf_text head = hf_text_take(hf_source_peek(in, HEAD_BYTES), HEAD_BYTES);
    bool is_own = is_export(head);
    for (size_t i = 0; !is_own && i < HF_COUNT(signatures); i++)
        is_own = matches(signatures[i], head);
    hf_source_close(in);
    return is_own;
}
