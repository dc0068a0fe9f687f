/* Parses a command line against a command's options, and reads the values back. */
#include "cli/command.h"
#include "cli/program.h"

#include "base/similar.h"
#include "base/sink.h"
#include "base/units.h"

#include <getopt.h>

enum { OPERAND = 1, FIRST_OPTION = 256 };

static bool is_choice(const char *choices, hf_text text)
{
    for (hf_text rest = hf_text_of(choices); rest.length;)
        if (hf_text_equal(hf_text_split(&rest, '|'), text))
            return true;
    return false;
}

static bool parse_integer(int64_t *out, hf_argument argument)
{
    if (argument.option->type == HF_OPTION_BYTES)
        return hf_parse_bytes(out, hf_text_of(argument.text));
    uint64_t count = 0;
    bool valid = hf_text_to_u64(&count, hf_text_of(argument.text), 10) && count <= INT32_MAX;
    *out = (int64_t)count;
    return valid;
}

static bool parse_number(double *out, hf_argument argument)
{
    hf_text text = hf_text_of(argument.text);
    if (argument.option->type == HF_OPTION_DURATION)
        return hf_parse_duration(out, text);
    text.length -= hf_text_ends(text, "%");
    return hf_text_to_double(out, text) && *out >= 0;
}

/* What the value should have been, or NULL if it is fine. */
static const char *complaint_about(hf_argument argument)
{
    int64_t integer = 0;
    double number = 0;
    switch (argument.option->type) {
    case HF_OPTION_CHOICE:
        return is_choice(argument.option->value, hf_text_of(argument.text))
                   ? NULL
                   : argument.option->value;
    case HF_OPTION_COUNT:
        return parse_integer(&integer, argument) ? NULL : "a whole number";
    case HF_OPTION_BYTES:
        return parse_integer(&integer, argument) ? NULL : "a size such as 200kB or 1.5GB";
    case HF_OPTION_NUMBER:
        return parse_number(&number, argument) ? NULL : "a number";
    case HF_OPTION_DURATION:
        return parse_number(&number, argument) ? NULL : "a time such as 500ms, 30s or 5m";
    default:
        return NULL;
    }
}

/* One pattern for all the values of an option. */
static hf_status compile_all(hf_pattern **out, const hf_invocation *run, const char *name,
                             hf_error *err)
{
    hf_sink source = {0};
    const char *value = NULL;
    for (size_t i = 0; (value = hf_arg_nth(run, name, i)); i++)
        hf_sink_printf(&source, "%s%s", i ? "|" : "", value);
    char *alternatives = hf_sink_take(&source);
    hf_status status = hf_pattern_compile(out, alternatives, err);
    hf_free(alternatives);
    return status;
}

hf_status hf_invocation_add(hf_invocation *run, hf_argument argument, hf_error *err)
{
    /* An unset shell variable gives an empty value, and an empty pattern would match everything. */
    if (!argument.text[0] && argument.option->type != HF_OPTION_FLAG &&
        strcmp(argument.option->name, "title") != 0)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "--%s has an empty value\nGive it one, or leave the option out.",
                       argument.option->name);
    HF_PUSH(&run->arguments, argument);
    if (argument.option->type == HF_OPTION_REGEX) {
        hf_pattern *pattern = NULL;
        hf_status status = compile_all(&pattern, run, argument.option->name, err);
        hf_pattern_free(pattern);
        return status;
    }
    const char *wanted = complaint_about(argument);
    if (!wanted)
        return HF_OK;
    return hf_fail(err, HF_USAGE, HF_NO_OFFSET, "--%s takes %s, not '%s'", argument.option->name,
                   wanted, argument.text);
}

static hf_status fail_unknown(const hf_command *command, const char *word, hf_error *err)
{
    hf_text name = hf_text_drop(hf_text_of(word), 2);
    name = hf_text_split(&name, '=');
    const hf_option *option = NULL;
    for (size_t i = 0; (option = hf_command_option(command, i)); i++)
        if (hf_is_similar(name, hf_text_of(option->name)))
            return hf_fail(err, HF_USAGE, HF_NO_OFFSET, "%s does not take '%s'\nDid you mean --%s?",
                           command->name, word, option->name);
    return hf_fail(err, HF_USAGE, HF_NO_OFFSET, "%s does not take '%s'\nSee `heapflame %s --help`.",
                   command->name, word, command->name);
}

/* Takes one result of getopt_long, which came from `word`. */
static hf_status take(hf_invocation *run, int code, const char *word, hf_error *err)
{
    const hf_option *option = NULL;
    if (code == OPERAND) {
        if (!run->operands.count && run->arguments.count &&
            strcmp(HF_LAST(&run->arguments).option->name, "output") == 0)
            run->after_output = optarg;
        HF_PUSH(&run->operands, optarg);
        return HF_OK;
    }
    if (code == ':')
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET, "%s needs a value", word);
    if (code >= FIRST_OPTION)
        option = hf_command_option(run->command, (size_t)(code - FIRST_OPTION));
    else if (code != '?')
        option = hf_option_named(run->command, code == 'o' ? "output" : "help");
    if (!option)
        return fail_unknown(run->command, word, err);
    return hf_invocation_add(run, (hf_argument){option, optarg ? optarg : ""}, err);
}

static hf_status check_operands(const hf_invocation *run, hf_error *err)
{
    const hf_command *command = run->command;
    size_t count = run->operands.count;
    for (size_t i = 0; !command->runs_program && i < count; i++)
        if (!run->operands.items[i][0])
            return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                           "an argument is empty\nUsage: heapflame %s %s", command->name,
                           command->operands);
    if (hf_arg_given(run, "help") ||
        (count >= command->min_operands && count <= command->max_operands))
        return HF_OK;
    return hf_fail(err, HF_USAGE, HF_NO_OFFSET, "too %s arguments\nUsage: heapflame %s %s",
                   count < command->min_operands ? "few" : "many", command->name,
                   command->operands);
}

hf_status hf_invocation_parse(hf_invocation *out, const hf_command *command, int count,
                              char *const *words, hf_error *err)
{
    *out = (hf_invocation){.command = command};
    HF_ARRAY(struct option) known = {0};
    const hf_option *option = NULL;
    for (int i = 0; (option = hf_command_option(command, (size_t)i)); i++)
        HF_PUSH(&known, (struct option){option->name, option->type != HF_OPTION_FLAG, NULL,
                                        FIRST_OPTION + i});
    HF_PUSH(&known, (struct option){0});

    /* getopt_long starts at the second word, and starts afresh when optind is 0. */
    const char *letters = command->runs_program ? "+:o:h" : "-:o:h";
    hf_status status = HF_OK;
    optind = 0;
    for (int at = 1, code = 0; status == HF_OK; at = optind) {
        code = getopt_long(count + 1, words - 1, letters, known.items, NULL);
        if (code == -1 && !command->runs_program && at <= count &&
            strcmp(words[at - 1], "-") == 0) {
            code = OPERAND; /* as glibc's says by itself; musl's stops here */
            optarg = words[optind++ - 1];
        }
        if (code == -1 && command->runs_program && at <= count && optind == at &&
            hf_is_page_url(words[at - 1])) {
            code = OPERAND; /* which is no command, so options may follow it */
            optarg = words[optind++ - 1];
        }
        if (code == -1)
            break;
        status = take(out, code, words[at - 1], err);
    }
    for (int i = optind - 1; i < count; i++)
        HF_PUSH(&out->operands, words[i]);
    hf_free(known.items);
    return status == HF_OK ? check_operands(out, err) : status;
}

void hf_invocation_clear(hf_invocation *run)
{
    hf_free(run->operands.items);
    hf_free(run->arguments.items);
    hf_names_clear(&run->texts);
    hf_names_clear(&run->warnings);
    *run = (hf_invocation){0};
}

static const hf_argument *last_argument(const hf_invocation *run, const char *name)
{
    for (size_t i = run->arguments.count; i-- > 0;)
        if (strcmp(run->arguments.items[i].option->name, name) == 0)
            return &run->arguments.items[i];
    return NULL;
}

bool hf_arg_given(const hf_invocation *run, const char *name)
{
    return last_argument(run, name) != NULL;
}

const char *hf_arg_text(const hf_invocation *run, const char *name)
{
    const hf_argument *argument = last_argument(run, name);
    return argument ? argument->text : NULL;
}

bool hf_arg_is(const hf_invocation *run, const char *name, const char *value)
{
    const char *text = hf_arg_text(run, name);
    return text && strcmp(text, value) == 0;
}

int64_t hf_arg_integer(const hf_invocation *run, const char *name, int64_t otherwise)
{
    const hf_argument *argument = last_argument(run, name);
    int64_t value = 0;
    return argument && parse_integer(&value, *argument) ? value : otherwise;
}

double hf_arg_number(const hf_invocation *run, const char *name, double otherwise)
{
    const hf_argument *argument = last_argument(run, name);
    double value = 0;
    return argument && parse_number(&value, *argument) ? value : otherwise;
}

const char *hf_arg_nth(const hf_invocation *run, const char *name, size_t index)
{
    for (size_t i = 0; i < run->arguments.count; i++)
        if (strcmp(run->arguments.items[i].option->name, name) == 0 && index-- == 0)
            return run->arguments.items[i].text;
    return NULL;
}

hf_pattern *hf_arg_pattern(const hf_invocation *run, const char *name)
{
    if (!hf_arg_given(run, name))
        return NULL;
    hf_pattern *pattern = NULL;
    hf_error unused; /* it compiled when the last value was added */
    (void)compile_all(&pattern, run, name, &unused);
    return pattern;
}
