/* The documents that are written from the table of commands. */
#ifndef HF_PACKAGING_MANUAL_MANUAL_H
#define HF_PACKAGING_MANUAL_MANUAL_H

#include "cli/help.h"

void hf_write_man_page(hf_sink *sink);
void hf_write_command_reference(hf_sink *sink);
void hf_write_bash_completion(hf_sink *sink);
void hf_write_zsh_completion(hf_sink *sink);
void hf_write_fish_completion(hf_sink *sink);

/* Like hf_command_option, without the options that every command takes. */
static inline const hf_option *hf_own_option(const hf_command *command, size_t index)
{
    const hf_option *option = hf_command_option(command, index);
    return option == hf_common_options ? NULL : option;
}

/* Writes `text`, with a backslash before each character that is in `special`. */
static inline void hf_write_backslashed(hf_sink *sink, const char *text, const char *special)
{
    for (; *text; text++) {
        if (strchr(special, *text))
            hf_sink_putc(sink, '\\');
        hf_sink_putc(sink, *text);
    }
}

#endif
