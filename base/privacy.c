#include "base/privacy.h"

enum {
    LONGEST_NAME = 48,
    SHORTEST_TOKEN = 8,
    MOST_DIGITS = 3,
    MOST_FOREIGN_LETTERS = 7,
    EDGE = 26
};

/* Surprise is counted in half bits. */
enum {
    NEW_WORD = 2,
    CAPITALS = 6,
    ACRONYM = 16,
    ANY_LETTER = 9,
    NUMBER = 14,
    DIGIT = 5,
    ENOUGH_EVIDENCE = 28
};

/*
 * The surprise of a letter (the column) after another (the row) in real identifiers, from 'a' for
 * none. The last row and column are a word's edges. scripts/letter-pairs.mjs prints it.
 */
static const char letter_pairs[EDGE + 1][EDGE + 2] = {
    "ukhjrpjzlxphihzkxgielnpplvl", "gqorgvoyhjlfqsgryjkohvvwlyi", "hsnrgwyhlxiitwfssimgkuyzpzh",
    "iqrmessugtymttjswlmoksuwozd", "jpjinlpuquwkkgqnnghirlpjnze", "itrrghuxezwjvofxzilljxwvnxi",
    "krqveqmkjzykmjntwjjmkuvwrud", "fxuuezvngvupnsgsxkpiozxzkuf", "kmjjklkyvzrijegltmhhulzozmo",
    "muuucusuourrsukuusdukuqsusm", "mpqpdrothxxoumsnvtkqoxrxuxd", "hnskeprwgzuhtuhpzulkjnwykzg",
    "fkxsdsuyhwumkqhgysmsmwzwrzh", "iuihimhtkuoopnjpvrhfmotzrwf", "nmjismnynnmjielizfkkimlquvj",
    "gstjfuwmkzuiuvgkwflhkuwwrzh", "trqttrtrqttqqrrqtottatortrl", "gtlmepmxhznplmhrykkimntzlzf",
    "lxkugoxkhzoorrkjwqifkpsplzd", "hxmtftvkfzzppwjqzikmmztwjze", "kkklhlmylyzhjgqhzghhvvzsyzp",
    "fsswcvktgyytrpltytsnpyswvwi", "fsushvskgxtouigpxhjssxsrvxe", "psjrirtrjwwomwqfwwrdswwtnue",
    "soplnpsvmyykkhneytknuvlyutc", "gssqbpsqissnsskqsqqsqsqsmqi", "jkhiijllionkjkjiqihilmlrsuz",
};

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

static bool is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

static size_t run_length(hf_text text, size_t start, bool (*belongs)(char))
{
    size_t end = start;
    while (end < text.length && belongs(text.data[end]))
        end++;
    return end - start;
}

/* "parseHTTPHeader2" has the words "parse", "HTTP", "Header" and "2". */
static size_t word_length(hf_text text)
{
    if (hf_is_digit(text.data[0]))
        return run_length(text, 0, hf_is_digit);
    size_t capitals = run_length(text, 0, is_upper);
    size_t small = run_length(text, capitals, is_lower);
    return capitals > 1 && small ? capitals - 1 : capitals + small;
}

static int surprise_as_code(hf_text word, bool has_small_letters)
{
    if (hf_is_digit(word.data[0]))
        return NUMBER + DIGIT * (int)word.length;
    int surprise =
        NEW_WORD + (has_small_letters && is_upper(word.data[word.length - 1]) ? CAPITALS : 0);
    int before = EDGE;
    for (size_t i = 0; i <= word.length; i++) {
        int letter = i < word.length ? (word.data[i] | ' ') - 'a' : EDGE;
        surprise += letter_pairs[before][letter] - 'a';
        before = letter;
    }
    bool may_be_acronym =
        word.length >= 3 && word.length <= 4 && is_upper(word.data[0]) == is_upper(word.data[1]);
    return may_be_acronym ? HF_MIN(surprise, ACRONYM + ANY_LETTER * (int)word.length) : surprise;
}

/*
 * Whether some run of words is far likelier to be characters drawn at random, as in a token or a
 * hash, than a programmer's. Kadane's algorithm finds the run with the most evidence.
 */
static bool has_random_stretch(hf_text name)
{
    enum { OF_ONE_CASE = 10, OF_BOTH_CASES = 12 }; /* the surprise of one of 36, or of 62 */
    bool has_upper = false;
    bool has_lower = false;
    for (size_t i = 0; i < name.length; i++) {
        has_upper |= is_upper(name.data[i]);
        has_lower |= is_lower(name.data[i]);
    }
    int per_character = has_upper && has_lower ? OF_BOTH_CASES : OF_ONE_CASE;
    int evidence = 0;
    while (name.length && evidence < ENOUGH_EVIDENCE) {
        hf_text word = hf_text_take(name, word_length(name));
        name = hf_text_drop(name, HF_MAX(word.length, 1));
        int gain = word.length
                       ? surprise_as_code(word, has_lower) - per_character * (int)word.length
                       : -per_character;
        evidence = HF_MAX(evidence + gain, 0);
    }
    return evidence >= ENOUGH_EVIDENCE;
}

/* Besides an identifier's, those of "content-type", "order.paid", "user:created" and "#size". */
static bool has_only_characters_of_code(hf_text name)
{
    size_t digits = 0;
    size_t foreign = 0;
    while (name.length) {
        uint32_t c = hf_utf8_next(&name);
        if (c >= 0x80)
            foreign++;
        else if (hf_is_digit((char)c))
            digits++;
        else if (!is_lower((char)(c | ' ')) && !(c && strchr("_$-.:#", (int)c)))
            return false;
    }
    return digits <= MOST_DIGITS && foreign <= MOST_FOREIGN_LETTERS;
}

/* Services mark their keys, so that they can be recognized. */
static bool starts_as_credential(hf_text name)
{
    static const char *const prefixes[] = {
        "sk_",  "sk-",  "pk_",  "rk_",         "whsec_", "ghp_",   "gho_",
        "ghs_", "ghu_", "ghr_", "github_pat_", "glpat-", "xoxb-",  "xoxp-",
        "AKIA", "ASIA", "AIza", "eyJ",         "SG.",    "shpat_",
    };
    for (size_t i = 0; i < HF_COUNT(prefixes); i++)
        if (hf_text_starts(name, prefixes[i]))
            return true;
    return false;
}

static bool ends_as_host(hf_text name)
{
    static const char *const endings[] = {".com", ".org", ".net", ".edu", ".gov",
                                          ".io",  ".co",  ".uk",  ".de",  ".internal"};
    for (size_t i = 0; i < HF_COUNT(endings); i++)
        if (hf_text_ends(name, endings[i]))
            return true;
    return false;
}

/* JavaScript itself puts these before a function's name. */
static hf_text without_prefixes(hf_text name)
{
    while (hf_text_consume(&name, "bound ") || hf_text_consume(&name, "get ") ||
           hf_text_consume(&name, "set "))
        continue;
    return name;
}

static bool reads_as_data(hf_text name)
{
    return !has_only_characters_of_code(name) || starts_as_credential(name) || ends_as_host(name) ||
           (name.length >= SHORTEST_TOKEN && has_random_stretch(name));
}

bool hf_name_is_data(hf_text name)
{
    name = without_prefixes(name);
    return name.length > LONGEST_NAME || reads_as_data(name);
}

static bool is_in_word(char c)
{
    return is_lower((char)(c | ' ')) || hf_is_digit(c) || c == '_' || c == '@' || c & 0x80;
}

/* Removes the next word, and the character after it. */
static hf_text next_word(hf_text *rest)
{
    hf_text word = hf_text_take(*rest, run_length(*rest, 0, is_in_word));
    *rest = hf_text_drop(*rest, word.length + 1);
    return word;
}

/*
 * Tools make names too: V8 "exports.<computed>" and "Window [JSGlobalProxy]", libraries
 * "Connect(App)", and WebAssembly "std::vector<int>::at(long)". Such a name is judged word by word.
 */
hf_text hf_public_function_name(hf_text name)
{
    hf_text rest = without_prefixes(name);
    bool is_signature = (hf_text_contains(rest, "<") && hf_text_contains(rest, ">")) ||
                        (hf_text_contains(rest, "(") && hf_text_contains(rest, ")")) ||
                        hf_text_contains(rest, "::") ||
                        (hf_text_contains(rest, " [") && hf_text_ends(rest, "]"));
    if (hf_text_starts(rest, "[") && hf_text_ends(rest, "]"))
        rest = hf_text_drop(hf_text_take(rest, rest.length - 1), 1);
    bool is_data = starts_as_credential(rest) || ends_as_host(rest) ||
                   hf_text_contains(rest, "://") ||
                   (rest.length && hf_is_digit(rest.data[0]) && reads_as_data(rest));
    while (rest.length && !is_data)
        is_data = reads_as_data(is_signature ? next_word(&rest) : hf_text_split(&rest, '.'));
    return is_data ? hf_text_of(HF_HIDDEN_NAME) : name;
}

/* A program can set one through Symbol.toStringTag. V8's own have an "@" only after a space. */
hf_text hf_public_builtin_name(hf_text name)
{
    size_t at = hf_text_find(name, hf_text_of("@"));
    bool is_address = at != HF_NOT_FOUND && at > 0 && name.data[at - 1] != ' ';
    return is_address || starts_as_credential(name) ? hf_text_of(HF_HIDDEN_NAME) : name;
}

hf_text hf_without_query(hf_text url)
{
    if (hf_text_starts(url, "data:"))
        return hf_text_of("data:");
    size_t query = hf_text_find(url, hf_text_of("?"));
    if (!hf_text_contains(url, "://")) /* a file's name may have either character */
        return hf_text_contains(hf_text_drop(url, query), "=") ? hf_text_take(url, query) : url;
    return hf_text_take(url, HF_MIN(query, hf_text_find(url, hf_text_of("#"))));
}

void hf_write_public_url(hf_sink *out, hf_text url)
{
    url = hf_without_query(url);
    size_t scheme = hf_text_find(url, hf_text_of("://"));
    hf_text start = hf_text_take(url, scheme == HF_NOT_FOUND ? url.length : scheme + 3);
    hf_text rest = hf_text_drop(url, start.length);
    size_t at =
        hf_text_find_last(hf_text_take(rest, hf_text_find(rest, hf_text_of("/"))), hf_text_of("@"));
    hf_sink_write(out, start);
    hf_sink_write(out, hf_text_drop(rest, at == HF_NOT_FOUND || at == 0 ? 0 : at + 1));
}
