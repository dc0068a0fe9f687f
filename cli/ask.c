#include "cli/ask.h"

#include "base/json.h"
#include "cli/program.h"
#include "cli/request.h"
#include "cli/terminal.h"

/* No answer prints a longer path. Looking for a target takes the square of its length. */
enum { LONGEST_WORD_BYTES = 16000, MOST_OPTION_VALUES = 256 };

typedef struct {
    hf_invocation *run;
    hf_option_filter *is_allowed;
    hf_json *json;
    const char *key, *target, *url;
} reader;

/* A string or a number, which the invocation then owns. */
static const char *read_word(reader *r)
{
    hf_json_type type = hf_json_peek(r->json);
    if (type != HF_JSON_STRING && type != HF_JSON_NUMBER)
        hf_json_fail(r->json, "`%s` takes a string or a number", r->key);
    hf_text text = type == HF_JSON_NUMBER ? hf_json_number_text(r->json) : hf_json_string(r->json);
    if (type == HF_JSON_NUMBER && hf_text_ends(text, ".0")) /* as some clients write any integer */
        text.length -= strlen(".0");
    HF_PUSH(&r->run->texts, hf_text_copy(text));
    if (strlen(HF_LAST(&r->run->texts)) != text.length)
        hf_json_fail(r->json, "`%s` holds a NUL character", r->key);
    if (text.length > LONGEST_WORD_BYTES)
        hf_json_fail(r->json, "`%s` is longer than %d bytes", r->key, LONGEST_WORD_BYTES);
    return HF_LAST(&r->run->texts);
}

/* A value of the option, or else a file's name. Models write "" for what they leave out. */
static void read_value(reader *r, const hf_option *option)
{
    const char *word = read_word(r);
    hf_error err;
    if (!word[0])
        return;
    if (!option)
        HF_PUSH(&r->run->operands, word);
    else if (r->run->arguments.count >= MOST_OPTION_VALUES)
        hf_json_fail(r->json, "`%s` has more than %d values", r->key, MOST_OPTION_VALUES);
    else if (hf_invocation_add(r->run, (hf_argument){option, word}, &err) != HF_OK)
        hf_json_fail_with(r->json, &err);
}

static void read_values(reader *r, const hf_option *option)
{
    if (hf_json_peek(r->json) != HF_JSON_ARRAY) {
        read_value(r, option);
        return;
    }
    for (hf_json_enter_array(r->json); hf_json_item(r->json);)
        read_value(r, option);
}

static void read_offset(reader *r)
{
    uint64_t offset = 0;
    hf_text word = hf_text_of(read_word(r));
    if (!word.length)
        return;
    if (!hf_text_to_u64(&offset, word, 10) || offset > INT32_MAX)
        hf_json_fail(r->json, "`offset` takes a whole number");
    r->run->offset = (hf_given_integer){true, (int64_t)offset};
}

static void refuse_key(reader *r)
{
    const hf_command *command = r->run->command;
    hf_sink known = {0};
    if (command->runs_program)
        hf_sink_puts(&known, hf_takes_url(command) ? "command, url" : "command");
    else
        hf_sink_puts(&known, hf_takes_many_files(command) ? "files" : "file");
    hf_sink_puts(&known, command->takes_target ? ", target" : "");
    const hf_option *option = NULL;
    for (size_t i = 0; (option = hf_command_option(command, i)); i++)
        if (r->is_allowed(option))
            hf_sink_printf(&known, ", %s", option->name);
    hf_json_fail(r->json, "%s does not take `%s`\nIt takes %.*s.", command->name, r->key,
                 HF_TEXT_ARGS(hf_sink_contents(&known)));
    hf_sink_free(&known);
}

/* An empty word of a command counts, unlike an empty option. */
static void read_command(reader *r)
{
    if (hf_json_peek(r->json) != HF_JSON_ARRAY)
        hf_json_fail(r->json, "`command` takes an array of words, such as [\"npm\", \"start\"]");
    for (hf_json_enter_array(r->json); hf_json_item(r->json);) {
        const char *word = read_word(r);
        HF_PUSH(&r->run->operands, word);
    }
}

static void read_url(reader *r)
{
    r->url = read_word(r);
    if (r->url[0] && !hf_is_page_url(r->url))
        hf_json_fail(r->json, "`url` takes an address such as http://localhost:3000");
}

static void read_member(reader *r)
{
    const hf_option *option = hf_option_named(r->run->command, r->key);
    bool runs = r->run->command->runs_program;
    if (hf_json_peek(r->json) == HF_JSON_NULL)
        hf_json_skip(r->json);
    else if (runs && strcmp(r->key, "command") == 0)
        read_command(r);
    else if (hf_takes_url(r->run->command) && strcmp(r->key, "url") == 0)
        read_url(r);
    else if (!runs && (strcmp(r->key, "file") == 0 || strcmp(r->key, "files") == 0))
        read_values(r, NULL);
    else if (strcmp(r->key, "target") == 0 && r->run->command->takes_target)
        r->target = read_word(r);
    else if (!runs && strcmp(r->key, "offset") == 0)
        read_offset(r);
    else if (!option || !r->is_allowed(option))
        refuse_key(r);
    else if (option->type != HF_OPTION_FLAG)
        read_values(r, option);
    else if (hf_json_peek(r->json) != HF_JSON_BOOLEAN)
        hf_json_fail(r->json, "`%s` takes true or false", r->key);
    else if (hf_json_boolean(r->json))
        HF_PUSH(&r->run->arguments, (hf_argument){option, ""});
}

static hf_status add_target(hf_invocation *run, const char *target, hf_error *err)
{
    const hf_command *command = run->command;
    size_t least = command->takes_target ? 1 : command->min_operands;
    size_t most = command->takes_target ? 1 : command->max_operands;
    size_t count = run->operands.count;
    if (most == 1 && count != 1)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET, "%s takes one `file`", command->name);
    if (count < least || count > most)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET, "%s takes `files`: %s", command->name,
                       command->operands);
    if (target && target[0])
        HF_PUSH(&run->operands, target);
    if (run->operands.count < command->min_operands)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET, "%s needs a `target`", command->name);
    return HF_OK;
}

static hf_status add_url(hf_invocation *run, const char *url, hf_error *err)
{
    if (!url || !url[0])
        return HF_OK;
    if (run->operands.count)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "give `url` or `command`, and not both\nStart the page's server first.");
    HF_PUSH(&run->operands, url);
    return HF_OK;
}

hf_status hf_invocation_read(hf_invocation *out, const hf_command *command, hf_text arguments,
                             hf_option_filter *is_allowed, hf_error *err)
{
    *out = (hf_invocation){.command = command};
    hf_source *source = hf_source_from_memory(arguments, 0);
    reader r = {.run = out, .is_allowed = is_allowed, .json = hf_json_open(source)};
    hf_json_enter_object(r.json);
    for (hf_text key; hf_json_key(r.json, &key);) {
        char *name = hf_text_copy(key);
        for (char *c = name; (c = strchr(c, '_'));)
            *c = '-';
        r.key = name;
        read_member(&r);
        hf_free(name);
    }
    hf_status status = hf_json_finish(r.json, err);
    hf_json_close(r.json);
    hf_source_close(source);
    if (status == HF_OK)
        return command->runs_program ? add_url(out, r.url, err) : add_target(out, r.target, err);
    err->offset = HF_NO_OFFSET; /* which would read as a place in a file */
    return err->status = HF_USAGE;
}

static bool is_about_the_answer(const hf_option *option)
{
    return !hf_is_common_option(option) && strcmp(option->name, "output") != 0;
}

hf_status hf_ask(hf_sink *out, hf_session *session, const char *command, hf_text arguments,
                 hf_error *err)
{
    const hf_command *known = hf_command_named(command);
    if (!known || !known->answer || known->writes_files)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET, "'%s' is no question", command);
    hf_invocation run;
    hf_status status = hf_invocation_read(&run, known, arguments, is_about_the_answer, err);
    if (status == HF_OK) {
        hf_request request = hf_request_of(&run);
        request.session = session;
        request.output.sink = out;
        request.output.lists_suggestions = true;
        if (!request.output.format && request.output.offered_formats >> HF_FORMAT_JSON & 1)
            request.output.format = HF_FORMAT_JSON;
        bool is_finding = false;
        status = hf_respond(&is_finding, known->answer, &request, err);
        if (status != HF_OK)
            hf_terminal_warnings(request.warnings);
        hf_request_clear(&request);
    }
    hf_invocation_clear(&run);
    return status;
}
