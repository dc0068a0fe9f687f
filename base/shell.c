#include "base/shell.h"

#include "base/escape.h"

#include <stdlib.h>

/* Git Bash sets SHELL, and only cmd sets PROMPT. */
hf_shell hf_users_shell(void)
{
    if (getenv("SHELL") || !(getenv("ComSpec") || getenv("COMSPEC")))
        return HF_SHELL_POSIX;
    return getenv("PROMPT") ? HF_SHELL_CMD : HF_SHELL_POWERSHELL;
}

#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

const hf_quoting *const *hf_quotings_of(hf_shell shell)
{
    static const hf_quoting posix_bare = {"", .only = LETTERS_AND_DIGITS "_-./@:,+%"};
    static const hf_quoting posix = {"'", .escapes = {{"'", "'\\''"}}};
    static const hf_quoting windows_bare = {"", .only = LETTERS_AND_DIGITS "_-./\\:"};
    /* This means the same to cmd and PowerShell, in case we took one for the other. */
    static const hf_quoting windows = {"\"", .never = "\"$`%“”„", .doubles_backslashes = true};
    /* In cmd, ^ escapes only outside quotes. The program's C library then undoes \" and \\". */
    static const hf_quoting cmd = {"\"", .escapes = {{"\"", "\"\\^\"\""}, {"%", "\"^%\""}},
                                   .doubles_backslashes = true};
    /* PowerShell takes the typographic quotes for quotes too. */
    static const hf_quoting powershell = {
        "'", .escapes = {{"'", "''"}, {"‘", "‘‘"}, {"’", "’’"}, {"‚", "‚‚"}, {"‛", "‛‛"}}};
    static const hf_quoting *const by_shell[][4] = {
        [HF_SHELL_POSIX] = {&posix_bare, &posix},
        [HF_SHELL_CMD] = {&windows_bare, &cmd},
        [HF_SHELL_POWERSHELL] = {&windows_bare, &windows, &powershell}};
    return by_shell[shell];
}

static hf_text take_character(hf_text *text)
{
    hf_text before = *text;
    (void)hf_utf8_next(text);
    return hf_text_take(before, before.length - text->length);
}

static bool has_character(const char *set, hf_text character)
{
    return hf_text_find(hf_text_of(set), character) != HF_NOT_FOUND;
}

static bool suits(const hf_quoting *quoting, hf_text word)
{
    bool is_suited = word.length || quoting->quote[0];
    while (is_suited && word.length) {
        hf_text character = take_character(&word);
        is_suited = (!quoting->only || has_character(quoting->only, character)) &&
                    !(quoting->never && has_character(quoting->never, character));
    }
    return is_suited;
}

static const char *escape_of(const hf_quoting *quoting, hf_text character)
{
    for (size_t i = 0; i < HF_MOST_SHELL_ESCAPES && quoting->escapes[i].character; i++)
        if (hf_text_is(character, quoting->escapes[i].character))
            return quoting->escapes[i].replacement;
    return NULL;
}

static void write_quoted(hf_sink *sink, hf_text word, const hf_quoting *quoting)
{
    size_t backslashes = 0; /* that would have to be doubled here */
    hf_sink_puts(sink, quoting->quote);
    while (word.length) {
        hf_text character = take_character(&word);
        const char *escape = escape_of(quoting, character);
        hf_sink_repeat(sink, '\\', escape ? backslashes : 0);
        hf_sink_write(sink, escape ? hf_text_of(escape) : character);
        backslashes =
            quoting->doubles_backslashes && hf_text_is(character, "\\") ? backslashes + 1 : 0;
    }
    hf_sink_repeat(sink, '\\', backslashes);
    hf_sink_puts(sink, quoting->quote);
}

void hf_write_shell_word(hf_sink *sink, hf_text word, hf_shell shell)
{
    hf_sink line = {0};
    hf_sink_plain(&line, word);
    const hf_quoting *const *quoting = hf_quotings_of(shell);
    while (quoting[1] && !suits(*quoting, hf_sink_contents(&line)))
        quoting++;
    write_quoted(sink, hf_sink_contents(&line), *quoting);
    hf_sink_free(&line);
}

void hf_sink_shell(hf_sink *sink, hf_text word)
{
    hf_write_shell_word(sink, word, HF_SHELL_POSIX);
}
