/* Fills in the sentence of a cause's descriptor. */
#include "answers/findings/prose.h"
#include "base/units.h"
#include "heapsnap/leaks/cause.h"

bool hf_cause_names_callback(hf_cause cause)
{
    return strstr(hf_describe_cause(cause)->sentence, "{function}");
}

/* Returns whether the fact is known. */
static bool write_fact(hf_sink *out, hf_text name, const hf_finding *finding, hf_cause_facts facts)
{
    size_t before = out->length;
    if (hf_text_is(name, "count"))
        hf_sink_puts(out, hf_count_text(facts.count).text);
    else if (hf_text_is(name, "size"))
        hf_sink_puts(out, hf_bytes_text(facts.each_bytes).text);
    else if (hf_text_is(name, "subject"))
        hf_sink_puts(out, facts.subject ? facts.subject : "");
    else if (hf_text_is(name, "noun"))
        hf_sink_puts(out, facts.noun);
    else if (finding->callback.place.path)
        hf_write_definition(out, finding->callback);
    return out->length > before;
}

void hf_write_cause(hf_sink *out, const hf_finding *finding, hf_cause_facts facts)
{
    hf_text rest = hf_text_of(hf_describe_cause(facts.cause)->sentence);
    size_t part_start = 0;
    bool is_known = true;
    while (rest.length) {
        char next = rest.data[0];
        rest = hf_text_drop(rest, 1);
        if (next == '{') {
            is_known &= write_fact(out, hf_text_split(&rest, '}'), finding, facts);
        } else if (next == '[') {
            part_start = out->length;
            is_known = true;
        } else if (next != ']') {
            hf_sink_putc(out, next);
        } else if (!is_known) {
            out->length = part_start;
        }
    }
}
