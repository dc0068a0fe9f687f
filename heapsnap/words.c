#include "heapsnap/words.h"

#include "base/parallel.h"

typedef struct {
    hf_word word;
    const char *text;
} spelling;

#define HF_WORD(name, text) {HF_WORD_##name, text},
static const spelling exact_words[] = {HF_EXACT_WORDS(HF_WORD)};
static const spelling prefix_words[] = {HF_PREFIX_WORDS(HF_WORD)};
#undef HF_WORD

static size_t count_digits(hf_text text)
{
    size_t count = 0;
    while (count < text.length && hf_is_digit(text.data[count]))
        count++;
    return count;
}

/* Removes " @123)" from the end of the text. */
static bool take_last_id(uint64_t *id, hf_text *text)
{
    size_t at = hf_text_find_last(*text, hf_text_of(" @"));
    if (at == HF_NOT_FOUND || !hf_text_ends(*text, ")"))
        return false;
    hf_text digits = hf_text_drop(hf_text_take(*text, text->length - 1), at + 2);
    text->length = at;
    return hf_text_to_u64(id, digits, 10);
}

/* Removes "1 / part of key (". */
static bool take_pair_start(hf_text *name)
{
    size_t digits = count_digits(*name);
    *name = hf_text_drop(*name, digits);
    return digits && hf_text_consume(name, " / part of key (");
}

bool hf_parse_pair_key(hf_pair_key *out, hf_text name)
{
    if (!take_pair_start(&name))
        return false;
    size_t length = hf_text_find(name, hf_text_of(" -> value ("));
    out->name = hf_text_take(name, length);
    return length != HF_NOT_FOUND && take_last_id(&out->id, &out->name);
}

bool hf_parse_pair_name(hf_pair_name *out, hf_text name)
{
    static const char ending[] = " pair in WeakMap (table";
    hf_pair_key key;
    hf_text rest = out->identity = hf_text_drop(name, count_digits(name));
    if (!hf_parse_pair_key(&key, name) || hf_text_contains(rest, "\n") ||
        !take_last_id(&out->table_id, &rest) || !hf_text_ends(rest, ending))
        return false;
    rest.length -= strlen(ending);
    uint64_t value_id = 0;
    return take_last_id(&value_id, &rest);
}

static hf_word word_of_numbered(hf_text text)
{
    hf_text rest = text;
    if (!take_pair_start(&rest))
        return HF_WORD_NONE;
    hf_pair_name pair;
    return hf_parse_pair_name(&pair, text) ? HF_WORD_PAIR : HF_WORD_CUT_PAIR;
}

bool hf_parse_symbol_key(hf_text *description, hf_text name)
{
    if (!hf_text_consume(&name, "<symbol") || !hf_text_ends(name, ">"))
        return false;
    *description = hf_text_trim(hf_text_take(name, name.length - 1));
    return true;
}

bool hf_is_buffer_class(hf_text name)
{
    static const char *const endings[] = {"8Array", "16Array", "32Array", "64Array",
                                          "ClampedArray"};
    for (size_t i = 0; i < HF_COUNT(endings); i++)
        if (hf_text_ends(name, endings[i]))
            return true;
    return hf_text_is(name, "Buffer") || hf_text_is(name, "FastBuffer") ||
           hf_text_ends(name, "ArrayBuffer") || hf_text_is(name, "DataView");
}

bool hf_is_language_class(hf_text name)
{
    static const char *const names[] = {
        "Object",
        "Array",
        "Map",
        "Set",
        "WeakMap",
        "WeakSet",
        "WeakRef",
        "FinalizationRegistry",
        "Promise",
        "Proxy",
        "Date",
        "RegExp",
        "Function",
        "String",
        "Number",
        "Boolean",
        "Symbol",
        "BigInt",
        "Error",
        "AggregateError",
        "EvalError",
        "RangeError",
        "ReferenceError",
        "SyntaxError",
        "TypeError",
        "URIError",
        "Generator",
        "AsyncGenerator",
        "Arguments",
        "CallSite",
        "Module",
        "Memory",
        "Instance",
        "Table",
        "Collator",
        "DateTimeFormat",
        "NumberFormat",
        "PluralRules",
        "Segmenter",
        "Locale",
    };
    for (size_t i = 0; i < HF_COUNT(names); i++)
        if (hf_text_is(name, names[i]))
            return true;
    return hf_text_ends(name, " Iterator") ||
           (hf_is_buffer_class(name) && !hf_text_is(name, "Buffer"));
}

hf_text hf_without_system_prefix(hf_text name)
{
    if (!hf_text_consume(&name, "system / "))
        return name;
    size_t at = hf_text_find(name, hf_text_of(" / "));
    return at == HF_NOT_FOUND ? name : hf_text_drop(name, at + 3);
}

hf_text hf_without_address(hf_text name)
{
    size_t scheme = hf_text_find(name, hf_text_of("://"));
    return scheme == HF_NOT_FOUND ? name
                                  : hf_text_take(name, hf_text_find_last(hf_text_take(name, scheme),
                                                                         hf_text_of(" / ")));
}

hf_text hf_without_realm_tag(hf_text name)
{
    static const char *const tags[] = {" (global)",        " (global*)",        " (prototype)",
                                       " (cache)",         " (internal cache)", " (wasm)",
                                       " [JSGlobalProxy]", " [JSGlobalObject]"};
    for (size_t i = 0; i < HF_COUNT(tags); i++)
        if (hf_text_ends(name, tags[i]))
            return hf_text_take(name, name.length - strlen(tags[i]));
    return name;
}

hf_text hf_function_name(hf_text shared_name)
{
    hf_text name = hf_without_system_prefix(shared_name);
    bool anonymous =
        hf_text_is(name, "(shared function info)") || hf_text_is(name, "SharedFunctionInfo");
    return hf_text_take(name, anonymous ? 0 : name.length);
}

/* Nearly every string is ruled out by its first byte and its length. */
typedef struct {
    uint64_t lengths[256]; /* per first byte, a bit for each length that a word can have */
    hf_strings exact;
} lexicon;

typedef struct {
    const lexicon *known;
    const hf_strings *strings;
    uint8_t *words;
} lookup;

static uint64_t length_bit(size_t length)
{
    return (uint64_t)1 << HF_MIN(length, 63);
}

static unsigned char first_byte(hf_text text)
{
    return text.length ? (unsigned char)text.data[0] : 0;
}

static hf_word word_of(const lexicon *known, hf_text text)
{
    if (hf_is_digit((char)first_byte(text)))
        return word_of_numbered(text);
    if (!(known->lengths[first_byte(text)] & length_bit(text.length)))
        return HF_WORD_NONE;
    uint32_t found = text.length < 63 ? hf_strings_find(&known->exact, text) : HF_NONE;
    if (found != HF_NONE)
        return exact_words[found].word;
    for (size_t i = 0; i < HF_COUNT(prefix_words); i++)
        if (text.data[0] == prefix_words[i].text[0] && hf_text_starts(text, prefix_words[i].text))
            return prefix_words[i].word;
    return HF_WORD_NONE;
}

static void look_up(void *context, size_t first, size_t end)
{
    const lookup l = *(lookup *)context;
    for (size_t i = first; i < end; i++)
        l.words[i] = (uint8_t)word_of(l.known, hf_strings_get(l.strings, (uint32_t)i));
}

uint8_t *hf_find_words(const hf_strings *strings)
{
    lexicon known = {0};
    for (size_t i = 0; i < HF_COUNT(exact_words); i++) {
        hf_text text = hf_text_of(exact_words[i].text);
        hf_strings_intern(&known.exact, text);
        known.lengths[first_byte(text)] |= length_bit(text.length);
    }
    for (size_t i = 0; i < HF_COUNT(prefix_words); i++) {
        hf_text text = hf_text_of(prefix_words[i].text);
        known.lengths[first_byte(text)] |= ~(length_bit(text.length) - 1);
    }
    uint8_t *words = HF_NEW(uint8_t, hf_strings_count(strings));
    hf_run_ranges(hf_strings_count(strings), look_up, &(lookup){&known, strings, words});
    hf_strings_clear(&known.exact);
    return words;
}

bool hf_is_console_handle(hf_text edge_name)
{
    return hf_text_is(hf_text_drop(edge_name, count_digits(edge_name)), " / DevTools console");
}
