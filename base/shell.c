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

/* In cmd, ^ escapes only outside quotes. The program's C library then undoes \" and \\". */
static void quote_for_cmd(hf_sink *sink, const char *word)
{
    hf_sink_putc(sink, '"');
    for (size_t backslashes = 0;; word++) {
        if (*word == '"' || *word == '%' || !*word)
            hf_sink_repeat(sink, '\\', backslashes);
        backslashes = *word == '\\' ? backslashes + 1 : 0;
        if (!*word)
            break;
        if (*word == '"')
            hf_sink_puts(sink, "\"\\^\"\"");
        else if (*word == '%')
            hf_sink_puts(sink, "\"^%\"");
        else
            hf_sink_putc(sink, *word);
    }
    hf_sink_putc(sink, '"');
}

/* PowerShell takes the typographic quotes for quotes too. */
static void quote_for_powershell(hf_sink *sink, hf_text word)
{
    hf_sink_putc(sink, '\'');
    while (word.length) {
        hf_text rest = word;
        uint32_t c = hf_utf8_next(&rest);
        hf_text character = hf_text_take(word, word.length - rest.length);
        hf_sink_write(sink, character);
        if (c == '\'' || (c >= 0x2018 && c <= 0x201B))
            hf_sink_write(sink, character);
        word = rest;
    }
    hf_sink_putc(sink, '\'');
}

/* Whether double quotes mean the same to cmd and PowerShell, in case we took one for the other. */
static bool suits_both(const char *word)
{
    return !strpbrk(word, "\"$`%") && !strstr(word, "“") && !strstr(word, "”") &&
           !strstr(word, "„");
}

void hf_write_shell_word(hf_sink *sink, hf_text word, hf_shell shell)
{
    static const char bare[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./\\:";
    if (shell == HF_SHELL_POSIX) {
        hf_sink_shell(sink, word);
        return;
    }
    hf_sink builder = {0};
    hf_sink_plain(&builder, word);
    char *line = hf_sink_take(&builder);
    if (line[0] && !line[strspn(line, bare)])
        hf_sink_puts(sink, line);
    else if (shell == HF_SHELL_CMD || suits_both(line))
        quote_for_cmd(sink, line);
    else
        quote_for_powershell(sink, hf_text_of(line));
    hf_free(line);
}
