#include "redact/redactor.h"

#include "base/privacy.h"
#include "heapsnap/names/names.h"
#include "heapsnap/owners/dom.h"
#include "heapsnap/words.h"
#include "redact/address.h"

typedef void rule(hf_sink *out, hf_redactor *r, hf_text text);

hf_status hf_redactor_open(hf_redactor *out, const hf_pattern *keep, bool is_strict, hf_error *err)
{
    *out = (hf_redactor){.keep = keep, .is_strict = is_strict};
    return hf_tokens_open(&out->tokens, err);
}

void hf_redactor_close(hf_redactor *redactor)
{
    hf_tokens_close(&redactor->tokens);
    hf_strings_clear(&redactor->runtime_names);
}

hf_text_use hf_use_of_frame_name(hf_text name)
{
    bool is_state = hf_text_starts(name, "(") && hf_text_ends(name, ")");
    for (size_t i = 1; i + 1 < name.length; i++)
        is_state &= (name.data[i] >= 'A' && name.data[i] <= 'Z') || name.data[i] == '_';
    return is_state || hf_text_is(name, "(root)") || hf_text_is(name, "(V8 API)") ||
                   hf_text_is(name, "(anonymous)") || hf_text_is(name, "(deopt)")
               ? HF_USE_BOOKKEEPING
               : HF_USE_FUNCTION;
}

/* Moves the prefix from the text to the output, if it is there. */
static bool pass(hf_sink *out, hf_text *text, const char *prefix)
{
    bool is_there = hf_text_consume(text, prefix);
    hf_sink_puts(out, is_there ? prefix : "");
    return is_there;
}

static hf_text without_end(hf_text text, size_t length)
{
    return hf_text_take(text, text.length - length);
}

static void write_whole(hf_sink *out, hf_redactor *r, hf_text text)
{
    (void)r;
    hf_sink_write(out, text);
}

static void write_value(hf_sink *out, hf_redactor *r, hf_text text)
{
    hf_write_data_token(out, &r->tokens, text);
}

static void write_hash(hf_sink *out, hf_redactor *r, hf_text text)
{
    hf_sink_unsigned(out, hf_token_number(&r->tokens, text));
}

static void write_hidden(hf_sink *out, hf_redactor *r, hf_text name, bool is_data)
{
    if (!name.length || hf_pattern_matches(r->keep, name))
        hf_sink_write(out, name);
    else if (is_data)
        hf_write_data_token(out, &r->tokens, name);
    else
        hf_write_name_token(out, &r->tokens, name);
}

static void write_name(hf_sink *out, hf_redactor *r, hf_text name, bool is_data)
{
    bool is_hidden_code = r->is_strict && !hf_is_language_class(name) &&
                          hf_strings_find(&r->runtime_names, name) == HF_NONE;
    if (is_data || is_hidden_code)
        write_hidden(out, r, name, is_data);
    else
        hf_sink_write(out, name);
}

static void write_description(hf_sink *out, hf_redactor *r, hf_text description, bool is_data)
{
    bool is_standard =
        hf_text_starts(description, "Symbol.") || hf_text_starts(description, "nodejs.");
    if (is_standard && !is_data)
        hf_sink_write(out, description);
    else
        write_name(out, r, description, is_data);
}

static void write_any_key(hf_sink *out, hf_redactor *r, hf_text key, bool is_in_dictionary)
{
    hf_text description;
    bool is_data = is_in_dictionary || !hf_is_own_key(r->graph, key);
    (void)(pass(out, &key, "get ") || pass(out, &key, "set "));
    if (hf_parse_symbol_key(&description, key)) {
        hf_sink_puts(out, description.length ? "<symbol " : "<symbol");
        write_description(out, r, description, is_data);
        hf_sink_putc(out, '>');
    } else {
        write_name(out, r, key, is_data);
    }
}

static void write_key(hf_sink *out, hf_redactor *r, hf_text key)
{
    write_any_key(out, r, key, false);
}

static void write_data_key(hf_sink *out, hf_redactor *r, hf_text key)
{
    write_any_key(out, r, key, true);
}

static void write_variable(hf_sink *out, hf_redactor *r, hf_text name)
{
    write_name(out, r, name, false);
}

/* The only classes that the language names in several words, as in "RegExp String Iterator". */
static bool is_iterator_class(hf_text name)
{
    bool is_iterator = hf_text_ends(name, " Iterator") || hf_text_is(name, "Iterator Helper");
    while (is_iterator && name.length)
        is_iterator = !hf_name_is_data(hf_text_split(&name, ' '));
    return is_iterator;
}

static void write_function(hf_sink *out, hf_redactor *r, hf_text name)
{
    while (pass(out, &name, "bound ") || pass(out, &name, "get ") || pass(out, &name, "set "))
        continue;
    if (hf_text_ends(name, "]") && pass(out, &name, "[")) { /* a method under a symbol */
        write_description(out, r, without_end(name, 1), hf_name_is_data(without_end(name, 1)));
        hf_sink_putc(out, ']');
    } else if (is_iterator_class(name)) {
        hf_sink_write(out, name);
    } else {
        write_name(out, r, name, !hf_text_equal(hf_public_function_name(name), name));
    }
}

/* A page's objects have its origin after their names. */
static void write_with_origin(hf_sink *out, hf_redactor *r, hf_text name, rule *write)
{
    hf_text bare = hf_without_address(name);
    hf_text untagged = hf_without_realm_tag(bare);
    write(out, r, untagged);
    hf_sink_write(out, hf_text_drop(bare, untagged.length));
    hf_text origin = hf_text_drop(name, bare.length);
    if (pass(out, &origin, " / "))
        hf_write_redacted_address(out, r, origin);
}

static void write_class_name(hf_sink *out, hf_redactor *r, hf_text name)
{
    if (hf_is_own_class(r->graph, name))
        write_function(out, r, name);
    else
        write_hidden(out, r, name, true);
}

static void write_class(hf_sink *out, hf_redactor *r, hf_text name)
{
    (void)pass(out, &name, "Detached ");
    write_with_origin(out, r, name, write_class_name);
}

/* The id keeps an element's name in our answers. One token stands for all the attributes. */
static void write_element(hf_sink *out, hf_redactor *r, hf_text name)
{
    (void)pass(out, &name, "Detached ");
    (void)pass(out, &name, "<");
    hf_text attributes = name;
    hf_text tag = hf_text_split(&attributes, ' ');
    tag = hf_text_split(&tag, '>');
    if (hf_name_is_data(tag) || hf_text_contains(tag, "-")) /* a custom element */
        write_name(out, r, tag, hf_name_is_data(tag));
    else
        hf_sink_write(out, tag);
    hf_text id = hf_chosen_id_in(r->graph, name);
    if (id.length) {
        hf_sink_puts(out, " id=\"");
        write_hidden(out, r, id, false);
        hf_sink_putc(out, '"');
    }
    if (name.length > tag.length + 1) {
        hf_sink_putc(out, ' ');
        hf_write_name_token(out, &r->tokens, name);
    }
    hf_sink_putc(out, '>');
}

/* Engines name their parts with plain words, or with C++ types and signatures. */
static void write_engine_prose(hf_sink *out, hf_redactor *r, hf_text name)
{
    const char *foreign = hf_text_contains(name, "::") ? "\"?" : "\"?'@=.";
    bool is_plain = !hf_text_contains(name, "://");
    for (size_t i = 0; is_plain && i < name.length; i++)
        is_plain = name.data[i] >= ' ' && name.data[i] <= '~' && !strchr(foreign, name.data[i]);
    if (is_plain)
        hf_sink_write(out, name);
    else
        write_hidden(out, r, name, true);
}

/* What follows "system / Script / " and the like. */
static void write_quoted(hf_sink *out, hf_redactor *r, hf_text prefix, hf_text quoted)
{
    uint64_t id = 0;
    hf_text scope = quoted;
    if (hf_text_contains(prefix, "Script / ") || hf_text_contains(prefix, "NativeContext"))
        hf_write_redacted_address(out, r, quoted);
    else if (hf_text_consume(&scope, "scope @") && hf_text_to_u64(&id, scope, 10))
        hf_sink_write(out, quoted);
    else if (hf_text_ends(quoted, " (builtin)") && hf_text_contains(prefix, "Code / "))
        write_engine_prose(out, r, quoted);
    else
        write_function(out, r, quoted);
}

static void write_engine(hf_sink *out, hf_redactor *r, hf_text name)
{
    (void)pass(out, &name, "Detached ");
    hf_text quoted = hf_without_system_prefix(name);
    hf_text prefix = without_end(name, quoted.length);
    size_t name_at = hf_text_find(name, hf_text_of(" for "));
    if (prefix.length > strlen("system / ")) {
        write_engine_prose(out, r, prefix);
        write_quoted(out, r, prefix, quoted);
    } else if (name_at != HF_NOT_FOUND && name.data[0] == '(' && hf_text_ends(name, ")")) {
        name_at += strlen(" for "); /* as in "(code for parse)" */
        write_engine_prose(out, r, hf_text_take(name, name_at));
        write_function(out, r, hf_text_drop(without_end(name, 1), name_at));
        hf_sink_putc(out, ')');
    } else {
        write_with_origin(out, r, name, write_engine_prose);
    }
}

hf_text hf_redact(hf_sink *buffer, hf_redactor *redactor, hf_text_use use, hf_text text)
{
    static rule *const rules[HF_USE_COUNT] = {
        [HF_USE_VALUE] = write_value,
        [HF_USE_HASH] = write_hash,
        [HF_USE_KEY] = write_key,
        [HF_USE_DATA_KEY] = write_data_key,
        [HF_USE_VARIABLE] = write_variable,
        [HF_USE_FUNCTION] = write_function,
        [HF_USE_CLASS] = write_class,
        [HF_USE_ELEMENT] = write_element,
        [HF_USE_ADDRESS] = hf_write_redacted_address,
        [HF_USE_ENGINE] = write_engine,
        [HF_USE_BOOKKEEPING] = write_whole,
    };
    hf_sink_reset(buffer);
    if (text.length)
        rules[use](buffer, redactor, text);
    redactor->replaced[use] += !hf_text_equal(hf_sink_contents(buffer), text);
    return hf_sink_contents(buffer);
}
