#include "alloc/import/perf_line.h"

#include "alloc/import/lines.h"

static bool is_made_of(hf_text text, const char *characters)
{
    for (size_t i = 0; i < text.length; i++)
        if (!text.data[i] || !strchr(characters, text.data[i]))
            return false;
    return text.length > 0;
}

static bool is_time(hf_text word)
{
    return hf_text_ends(word, ":") && hf_text_contains(word, ".") &&
           is_made_of(hf_text_take(word, word.length - 1), "0123456789.");
}

static bool is_thread(hf_text word)
{
    return is_made_of(word, "0123456789/-");
}

static bool is_processor(hf_text word)
{
    return hf_text_starts(word, "[") && is_made_of(word, "0123456789[]-");
}

/* Removes the last word if it passes the test, and the spaces before it. */
static bool drop_last_word(hf_text *text, bool (*test)(hf_text word))
{
    size_t start = text->length;
    while (start > 0 && !hf_is_space(text->data[start - 1]))
        start--;
    if (!test(hf_text_drop(*text, start)))
        return false;
    *text = hf_text_trim(hf_text_take(*text, start));
    return true;
}

/* What `-F +misc` prints. */
static bool is_mode(hf_text word)
{
    return word.length <= 2 && is_made_of(word, "KUHGg");
}

/* The command may hold spaces and digits, so what precedes the time is read from its end. */
static bool parse_task(hf_perf_header *out, hf_text text)
{
    out->command = hf_text_trim(text);
    hf_text without_mode = out->command;
    if (drop_last_word(&without_mode, is_mode) && without_mode.length)
        out->command = without_mode;
    bool has_processor = drop_last_word(&out->command, is_processor);
    return drop_last_word(&out->command, is_thread) || has_processor;
}

static bool parse_after_time(hf_perf_header *out, hf_text rest)
{
    out->payload = rest;
    hf_text word = hf_take_word(&rest);
    hf_text after = rest;
    hf_text next = hf_take_word(&after);
    /* Without an event, a number is the period only if no symbol follows: else it is an address. */
    uint64_t address = 0;
    if (!next.length || hf_text_ends(next, ":") || hf_parse_hex(&address, next))
        out->has_period = hf_parse_count(&out->period, word);
    if (out->has_period) {
        out->payload = rest;
        word = next;
        rest = after;
    }
    if (hf_text_ends(word, ":")) {
        out->event = hf_text_take(word, word.length - 1);
        out->payload = rest;
    }
    return !hf_text_starts(word, "PERF_RECORD_");
}

/* With no time between them, only its padding tells a period from a thread's id. */
static bool parse_before_event(hf_perf_header *out, hf_text text)
{
    enum { PERIOD_WIDTH = 10 };
    text = hf_text_trim(text);
    if (text.length > PERIOD_WIDTH && text.data[text.length - PERIOD_WIDTH - 1] == ' ') {
        hf_text task = hf_text_take(text, text.length - PERIOD_WIDTH);
        out->has_period =
            hf_parse_count(&out->period, hf_text_trim(hf_text_drop(text, task.length))) &&
            parse_task(out, task);
    }
    return out->has_period || parse_task(out, text);
}

bool hf_parse_perf_header(hf_perf_header *out, hf_text line)
{
    enum { MOST_LEADING_WORDS = 16 };
    *out = (hf_perf_header){0};
    hf_text rest = line;
    for (int i = 0; i < MOST_LEADING_WORDS && rest.length; i++) {
        hf_text before = hf_text_take(line, line.length - rest.length);
        hf_text word = hf_take_word(&rest);
        if (!hf_text_ends(word, ":"))
            continue;
        out->has_time = is_time(word);
        if (out->has_time) {
            (void)parse_task(out, before);
            return parse_after_time(out, rest);
        }
        if (i > 0 && parse_before_event(out, before)) {
            out->event = hf_text_take(word, word.length - 1);
            out->payload = rest;
            return true;
        }
    }
    return false;
}

/* Removes the last balanced group: both the symbol and the object may hold parentheses. */
static hf_text take_object(hf_text *text)
{
    size_t depth = 0;
    for (size_t i = hf_text_ends(*text, ")") ? text->length : 0; i-- > 0;) {
        depth += (size_t)(text->data[i] == ')') - (size_t)(text->data[i] == '(');
        if (depth)
            continue;
        if (i > 0 && text->data[i - 1] != ' ')
            break;
        hf_text object = {text->data + i + 1, text->length - i - 2};
        *text = hf_text_trim(hf_text_take(*text, i));
        return object;
    }
    return (hf_text){0};
}

bool hf_parse_perf_frame(hf_perf_frame *out, hf_text line)
{
    if (!hf_text_to_u64(&out->address, hf_take_word(&line), 16))
        return false;
    out->symbol = hf_text_trim(line);
    out->object = take_object(&out->symbol);
    size_t plus = hf_text_find_last(out->symbol, hf_text_of("+0x"));
    uint64_t offset = 0;
    if (plus != HF_NOT_FOUND && hf_parse_hex(&offset, hf_text_drop(out->symbol, plus + 1)))
        out->symbol.length = plus;
    if (hf_text_is(out->symbol, "[unknown]"))
        out->symbol.length = 0;
    return true;
}

/* Terms such as "event=0x3c" say what is counted; these say only how it is sampled. */
static bool are_sampling_terms(hf_text terms)
{
    static const char *const names[] = {"period", "freq", "call-graph", "stack-size", "max-stack"};
    while (terms.length) {
        hf_text term = hf_text_split(&terms, ',');
        hf_text name = hf_text_split(&term, '=');
        size_t i = 0;
        while (i < HF_COUNT(names) && !hf_text_is(name, names[i]))
            i++;
        if (i == HF_COUNT(names))
            return false;
    }
    return true;
}

hf_text hf_perf_event_name(hf_text event)
{
    size_t colon = hf_text_find_last(event, hf_text_of(":"));
    if (colon != HF_NOT_FOUND && is_made_of(hf_text_drop(event, colon + 1), "ukhIGHpPSDWeb"))
        event.length = colon;
    hf_text rest = event;
    hf_text name = hf_text_split(&rest, '/');
    return are_sampling_terms(hf_text_split(&rest, '/')) ? name : event;
}
