/* Completion for bash, zsh and fish. */
#include "base/escape.h"
#include "base/shell.h"
#include "packaging/manual/manual.h"

static void write_choices(hf_sink *sink, const hf_option *option)
{
    for (const char *c = option->value; *c; c++)
        hf_sink_putc(sink, (char)(*c == '|' ? ' ' : *c));
}

/* bash: a function for each command's options, and one that reads the line. */

static const char bash_main[] =
    "_heapflame() {\n"
    "  local word=$2 previous=$3 words='' kind=file i\n"
    "  # bash splits --format=svg at the sign.\n"
    "  [[ $word != = ]] || word=\n"
    "  [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
    "  for ((i = 2; i < COMP_CWORD; i++)); do\n"
    "    [[ ${COMP_WORDS[i]} != -- ]] || previous=--\n"
    "  done\n"
    "  if ((COMP_CWORD == 1)); then\n"
    "    _heapflame_commands\n"
    "  elif [[ $previous == -- ]]; then\n"
    "    [[ ${COMP_WORDS[1]} != record || $3 != -- ]] || kind='command'\n"
    "  elif declare -F \"_heapflame_of_${COMP_WORDS[1]}\" >/dev/null; then\n"
    "    \"_heapflame_of_${COMP_WORDS[1]}\"\n"
    "  else\n"
    "    _heapflame_of_overview\n"
    "  fi\n"
    "  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
    "  if [[ $kind && $word != -* && ${#COMPREPLY[@]} == 0 ]]; then\n"
    "    compopt -o filenames 2>/dev/null\n"
    "    mapfile -t COMPREPLY < <(compgen -A \"$kind\" -- \"$word\")\n"
    "  fi\n"
    "}\n"
    "complete -F _heapflame heapflame\n";

static void write_bash_value(hf_sink *sink, const hf_option *option)
{
    const char *letter = hf_option_letter(option);
    hf_sink_printf(sink, "    --%s%s%s) kind=", option->name, letter ? " | -" : "",
                   letter ? letter : "");
    hf_sink_puts(sink, option->type == HF_OPTION_FILE     ? "'file'"
                       : option->type == HF_OPTION_FOLDER ? "'directory'"
                                                          : "''");
    if (option->type == HF_OPTION_CHOICE) {
        hf_sink_puts(sink, " words='");
        write_choices(sink, option);
        hf_sink_putc(sink, '\'');
    }
    hf_sink_puts(sink, " ;;\n");
}

static void write_bash_command(hf_sink *sink, const hf_command *command)
{
    hf_sink_printf(sink, "_heapflame_of_%s() {\n  case $previous in\n", command->name);
    const hf_option *option = NULL;
    for (size_t i = 0; (option = hf_command_option(command, i)); i++)
        if (option->type != HF_OPTION_FLAG)
            write_bash_value(sink, option);
    hf_sink_puts(sink, "    *) [[ $word != -* ]] || words='");
    for (size_t i = 0; (option = hf_command_option(command, i)); i++)
        hf_sink_printf(sink, "%s--%s", i ? " " : "", option->name);
    hf_sink_puts(sink, "' ;;\n  esac\n}\n\n");
}

void hf_write_bash_completion(hf_sink *sink)
{
    hf_sink_puts(sink, "# bash completion for heapflame\n\n_heapflame_commands() {\n  words='");
    for (const hf_command *const *command = hf_commands(); *command; command++)
        hf_sink_printf(sink, "%s ", (*command)->name);
    hf_sink_puts(sink, "--help --version'\n}\n\n");
    for (const hf_command *const *command = hf_commands(); *command; command++)
        write_bash_command(sink, *command);
    hf_sink_puts(sink, bash_main);
}

/* zsh: a call of _arguments for each command. */

static void write_zsh_option(hf_sink *sink, const hf_option *option, bool by_letter)
{
    bool has_value = option->type != HF_OPTION_FLAG;
    hf_sink spec = {0};
    if (by_letter)
        hf_sink_printf(&spec, "-%s%s[", hf_option_letter(option), has_value ? "+" : "");
    else /* some may be repeated */
        hf_sink_printf(&spec, "%s--%s%s[", has_value ? "*" : "", option->name,
                       has_value ? "=" : "");
    hf_write_backslashed(&spec, option->help, "\\[]:");
    hf_sink_putc(&spec, ']');
    if (option->type == HF_OPTION_CHOICE) {
        hf_sink_printf(&spec, ":%s:(", option->name);
        write_choices(&spec, option);
        hf_sink_putc(&spec, ')');
    } else if (has_value) {
        hf_sink_putc(&spec, ':');
        hf_write_backslashed(&spec, option->value, ":");
        hf_sink_puts(&spec, option->type == HF_OPTION_FILE     ? ":_files"
                            : option->type == HF_OPTION_FOLDER ? ":_files -/"
                                                               : ": ");
    }
    hf_sink_puts(sink, " \\\n    ");
    hf_sink_shell(sink, hf_sink_contents(&spec));
    hf_sink_free(&spec);
}

static void write_zsh_command(hf_sink *sink, const hf_command *command)
{
    hf_sink_printf(sink, "  %s) _arguments -S", command->name);
    const hf_option *option = NULL;
    for (size_t i = 0; (option = hf_command_option(command, i)); i++) {
        write_zsh_option(sink, option, false);
        if (hf_option_letter(option))
            write_zsh_option(sink, option, true);
    }
    hf_sink_printf(sink, " \\\n    '%s' ;;\n",
                   command->runs_program ? "(-)*::command:_normal" : "*:file:_files");
}

void hf_write_zsh_completion(hf_sink *sink)
{
    hf_sink_puts(sink, "#compdef heapflame\n\nlocal -a subcommands=(\n");
    for (const hf_command *const *command = hf_commands(); *command; command++) {
        hf_sink_printf(sink, "  %s:", (*command)->name);
        hf_sink_shell(sink, hf_text_of((*command)->summary));
        hf_sink_putc(sink, '\n');
    }
    hf_sink_puts(sink, ")\nif ((CURRENT == 2)); then\n"
                       "  _describe command subcommands || _files\n  return\nfi\n\n"
                       "shift words\n((CURRENT--))\ncase $words[1] in\n");
    for (const hf_command *const *command = hf_commands(); *command; command++)
        write_zsh_command(sink, *command);
    hf_sink_puts(sink, "  *) _files ;;\nesac\n");
}

/* fish: a line for each command and each option. */

static void write_fish_description(hf_sink *sink, const char *description)
{
    hf_sink_puts(sink, " -d '");
    hf_write_backslashed(sink, description, "\\'");
    hf_sink_puts(sink, "'\n");
}

static void write_fish_option(hf_sink *sink, const hf_command *command, const hf_option *option)
{
    hf_sink_printf(sink, "complete -c heapflame -n '__heapflame_runs %s' -l %s", command->name,
                   option->name);
    if (hf_option_letter(option))
        hf_sink_printf(sink, " -s %s", hf_option_letter(option));
    if (option->type != HF_OPTION_FLAG)
        hf_sink_puts(sink, option->type == HF_OPTION_FILE ? " -r" : " -x");
    if (option->type == HF_OPTION_FOLDER)
        hf_sink_puts(sink, " -a '(__fish_complete_directories)'");
    if (option->type == HF_OPTION_CHOICE) {
        hf_sink_puts(sink, " -a '");
        write_choices(sink, option);
        hf_sink_putc(sink, '\'');
    }
    write_fish_description(sink, option->help);
}

void hf_write_fish_completion(hf_sink *sink)
{
    hf_sink_puts(sink, "# fish completion for heapflame\n\nfunction __heapflame_runs\n"
                       "    set -l words (commandline -opc)\n"
                       "    test \"$words[2]\" = $argv[1]; and not contains -- -- $words\nend\n");
    for (const hf_command *const *command = hf_commands(); *command; command++) {
        hf_sink_printf(sink, "\ncomplete -c heapflame -n __fish_use_subcommand -a %s",
                       (*command)->name);
        write_fish_description(sink, (*command)->summary);
        const hf_option *option = NULL;
        for (size_t i = 0; (option = hf_command_option(*command, i)); i++)
            write_fish_option(sink, *command, option);
    }
}
