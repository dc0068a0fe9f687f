#include "cli/tools.h"

#include "cli/ask.h"
#include "cli/request.h"
#include "mcp/answer.h"
#include "system/unattended.h"

static bool is_question(const hf_command *command)
{
    const hf_option *format = command ? hf_option_named(command, "format") : NULL;
    return format && command->answer && !command->writes_files &&
           hf_text_starts(hf_text_of(format->value), "text|json");
}

/* `watch` never ends by itself, and `diagnose` does what an agent would want of `record`. */
static bool is_measurement(const hf_command *command)
{
    return command &&
           (strcmp(command->name, "diagnose") == 0 || strcmp(command->name, "peak") == 0);
}

/*
 * Whether an agent may give the option. Those listed here write files, are for the user to decide,
 * or are too rarely useful.
 */
static bool is_argument(const hf_option *option)
{
    static const char *const others[] = {
        "output",      "show-strings", "no-source-maps", "perf-map", "binary",
        "probes",      "pacing",       "open",           "sign-in",  "source-url",
        "source-root", "embed-source", "capture",        "timeout"};
    for (size_t i = 0; i < HF_COUNT(others); i++)
        if (strcmp(option->name, others[i]) == 0)
            return false;
    return !hf_is_common_option(option);
}

static bool takes(const char *tool, const char *argument)
{
    const hf_command *command = hf_command_named(tool);
    const hf_option *option = command && argument ? hf_option_named(command, argument) : NULL;
    return !argument || (option && is_argument(option));
}

static bool offers_question(const char *tool, const char *argument)
{
    return is_question(hf_command_named(tool)) && takes(tool, argument);
}

static bool offers_any(const char *tool, const char *argument)
{
    return offers_question(tool, argument) ||
           (is_measurement(hf_command_named(tool)) && takes(tool, argument));
}

/* The caller ends it. */
static void begin_property(hf_json_writer *json, const char *name, const char *type,
                           const char *description)
{
    hf_put_object(json, name, HF_JSON_TIGHT);
    hf_put_string(json, "type", type);
    if (description)
        hf_put_string(json, "description", description);
    if (strcmp(type, "array") != 0)
        return;
    hf_put_object(json, "items", HF_JSON_TIGHT);
    hf_put_string(json, "type", "string");
    hf_put_end(json);
}

static void put_property(hf_json_writer *json, const char *name, const char *type,
                         const char *description)
{
    begin_property(json, name, type, description);
    hf_put_end(json);
}

static void put_choice(hf_json_writer *json, const char *name, const char *choices,
                       const char *description)
{
    begin_property(json, name, "string", description);
    hf_put_array(json, "enum", HF_JSON_TIGHT);
    for (hf_text rest = hf_text_of(choices); rest.length;)
        hf_put_text(json, NULL, hf_text_split(&rest, '|'));
    hf_put_end(json);
    hf_put_end(json);
}

static const char *type_of(const hf_option *option)
{
    switch (option->type) {
    case HF_OPTION_FLAG:
        return "boolean";
    case HF_OPTION_COUNT:
        return "integer";
    case HF_OPTION_NUMBER:
        return "number";
    case HF_OPTION_TEXTS:
        return "array";
    default:
        return "string";
    }
}

static void put_option(hf_json_writer *json, const hf_command *command, const hf_option *option)
{
    if (strcmp(option->name, "format") == 0) {
        put_choice(json, option->name, "text|json", NULL);
    } else if (strcmp(option->name, "limit") == 0) {
        put_property(json, "limit", "integer", "At most this many rows");
        if (!command->runs_program)
            put_property(json, "offset", "integer", "Rows to skip");
    } else if (option->type == HF_OPTION_CHOICE) {
        put_choice(json, option->name, option->value, option->help);
    } else {
        char *help =
            hf_format("%s%s", option->help, option->type == HF_OPTION_REGEX ? " (RegExp)" : "");
        put_property(json, option->name, type_of(option), help);
        hf_free(help);
    }
}

static void put_schema(hf_json_writer *json, const hf_command *command)
{
    bool takes_many = hf_takes_many_files(command);
    hf_put_object(json, "inputSchema", HF_JSON_TIGHT);
    hf_put_string(json, "type", "object");
    hf_put_object(json, "properties", HF_JSON_TIGHT);
    if (hf_takes_url(command))
        put_property(json, "url", "string", "A web page to open, in place of a command");
    if (command->runs_program)
        put_property(json, "command", "array", "The program to run and its arguments; no shell");
    else if (takes_many)
        put_property(json, "files", "array", command->operands);
    else
        put_property(json, "file", "string", "The path of a snapshot or a profile");
    if (command->takes_target)
        put_property(json, "target", "string", "A path as printed, a variable, a class or an @id");
    const hf_option *option = NULL;
    for (size_t i = 0; (option = hf_command_option(command, i)); i++)
        if (is_argument(option))
            put_option(json, command, option);
    hf_put_end(json);
    hf_put_array(json, "required", HF_JSON_TIGHT);
    if (!command->runs_program)
        hf_put_string(json, NULL, takes_many ? "files" : "file");
    else if (!hf_option_named(command, "pid"))
        hf_put_string(json, NULL, "command");
    if (command->takes_target && command->min_operands > 1)
        hf_put_string(json, NULL, "target");
    hf_put_end(json);
    hf_put_end(json);
}

/* The first paragraph. Those after it are about the command line. */
static void put_description(hf_json_writer *json, const hf_command *command)
{
    hf_text whole = hf_text_of(command->description);
    char *words = hf_text_copy(hf_text_take(whole, hf_text_find(whole, hf_text_of("\n\n"))));
    for (char *c = words; (c = strchr(c, '\n'));)
        *c = ' ';
    hf_put_string(json, "description", words);
    hf_free(words);
}

static void list(hf_json_writer *json, hf_tool_test *offers)
{
    for (const hf_command *const *command = hf_commands(); *command; command++) {
        if (!offers((*command)->name, NULL))
            continue;
        hf_put_object(json, NULL, HF_JSON_TIGHT);
        hf_put_string(json, "name", (*command)->name);
        put_description(json, *command);
        put_schema(json, *command);
        hf_put_object(json, "annotations", HF_JSON_TIGHT);
        bool runs = (*command)->runs_program; /* which may do anything */
        hf_put_boolean(json, "readOnlyHint", !runs);
        if (runs)
            hf_put_boolean(json, "destructiveHint", true);
        hf_put_boolean(json, "openWorldHint", runs);
        hf_put_end(json);
        hf_put_end(json);
    }
}

/* A suggested call repeats the server's options, and must find the same heap loaded. */
static void add_unless_given(hf_invocation *run, hf_argument argument)
{
    const char *value = NULL;
    for (size_t i = 0; (value = hf_arg_nth(run, argument.option->name, i)); i++)
        if (strcmp(value, argument.text) == 0)
            return;
    HF_PUSH(&run->arguments, argument);
}

static hf_status ask(hf_sink *out, hf_invocation *run, hf_session *session, hf_error *err)
{
    hf_request request = hf_request_of(run);
    request.session = session;
    hf_status status = hf_mcp_answer(out, run->command->answer, &request, offers_question, err);
    hf_request_clear(&request);
    return status;
}

static hf_status measure(hf_sink *out, hf_invocation *run, hf_session *session, hf_error *err)
{
    if (hf_mcp_is_abandoned())
        return hf_fail(err, HF_IO, HF_NO_OFFSET, "nothing was run, since the client has gone");
    while (hf_session_drop_oldest(session)) /* the program may need the memory */
        continue;
    hf_agent agent = {out, offers_question};
    run->agent = &agent;
    hf_unattended_begin(hf_mcp_is_abandoned);
    hf_status status = hf_invocation_run(run, err);
    hf_unattended_end();
    run->agent = NULL;
    return status;
}

static hf_status check_format(const hf_invocation *run, hf_error *err)
{
    if (!hf_arg_given(run, "format") || hf_arg_is(run, "format", "text") ||
        hf_arg_is(run, "format", "json"))
        return HF_OK;
    return hf_fail(err, HF_USAGE, HF_NO_OFFSET, "`format` takes text or json");
}

static hf_status call(hf_sink *out, const void *context, hf_session *session, const char *tool,
                      hf_text arguments, hf_error *err)
{
    const hf_invocation *server = context;
    hf_invocation run;
    hf_status status =
        hf_invocation_read(&run, hf_command_named(tool), arguments, is_argument, err);
    if (status == HF_OK)
        status = check_format(&run, err);
    if (status == HF_OK) {
        for (size_t i = 0; i < server->arguments.count; i++)
            add_unless_given(&run, server->arguments.items[i]);
        hf_memory_forgive_overdraft();
        status = (run.command->runs_program ? measure : ask)(out, &run, session, err);
    }
    hf_invocation_clear(&run);
    return status;
}

hf_tools hf_commands_as_tools(const hf_invocation *server)
{
    bool runs = hf_arg_given(server, "allow-run");
    return (hf_tools){runs ? offers_any : offers_question,  list, call, server,
                      hf_arg_given(server, "show-strings"), runs};
}
