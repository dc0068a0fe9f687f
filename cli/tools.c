#include "cli/tools.h"

#include "cli/ask.h"
#include "cli/request.h"
#include "mcp/answer.h"

static bool is_tool(const hf_command *command)
{
    const hf_option *format = command ? hf_option_named(command, "format") : NULL;
    return format && command->answer && !command->writes_files &&
           hf_text_starts(hf_text_of(format->value), "text|json");
}

/* The others write files, are the user's to decide, or are too rare to be worth a model's time. */
static bool is_argument(const hf_option *option)
{
    static const char *const others[] = {"output", "show-strings", "no-source-maps", "perf-map",
                                         "binary", "probes",       "pacing"};
    for (size_t i = 0; i < HF_COUNT(others); i++)
        if (strcmp(option->name, others[i]) == 0)
            return false;
    return !hf_is_common_option(option);
}

static bool offers(const char *tool, const char *argument)
{
    const hf_command *command = hf_command_named(tool);
    const hf_option *option = command && argument ? hf_option_named(command, argument) : NULL;
    return is_tool(command) && (!argument || (option && is_argument(option)));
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

static void put_option(hf_json_writer *json, const hf_option *option)
{
    if (strcmp(option->name, "format") == 0) {
        put_choice(json, option->name, "text|json", NULL);
    } else if (strcmp(option->name, "limit") == 0) {
        put_property(json, "limit", "integer", "At most this many rows");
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
    if (takes_many)
        put_property(json, "files", "array", command->operands);
    else
        put_property(json, "file", "string", "The path of a snapshot or a profile");
    if (command->takes_target)
        put_property(json, "target", "string", "A path as printed, a variable, a class or an @id");
    const hf_option *option = NULL;
    for (size_t i = 0; (option = hf_command_option(command, i)); i++)
        if (is_argument(option))
            put_option(json, option);
    hf_put_end(json);
    hf_put_array(json, "required", HF_JSON_TIGHT);
    hf_put_string(json, NULL, takes_many ? "files" : "file");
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

static void list(hf_json_writer *json)
{
    for (const hf_command *const *command = hf_commands(); *command; command++) {
        if (!is_tool(*command))
            continue;
        hf_put_object(json, NULL, HF_JSON_TIGHT);
        hf_put_string(json, "name", (*command)->name);
        put_description(json, *command);
        put_schema(json, *command);
        hf_put_object(json, "annotations", HF_JSON_TIGHT);
        hf_put_boolean(json, "readOnlyHint", true);
        hf_put_boolean(json, "openWorldHint", false);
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

static hf_status call(hf_sink *out, const void *context, hf_session *session, const char *tool,
                      hf_text arguments, hf_error *err)
{
    const hf_invocation *server = context;
    hf_invocation run;
    hf_status status =
        hf_invocation_read(&run, hf_command_named(tool), arguments, is_argument, err);
    if (status == HF_OK) {
        for (size_t i = 0; i < server->arguments.count; i++)
            add_unless_given(&run, server->arguments.items[i]);
        hf_request request = hf_request_of(&run);
        request.session = session;
        request.reading.hides_values = !request.reading.show_strings;
        status = hf_mcp_answer(out, run.command->answer, &request, offers, err);
        hf_request_clear(&request);
    }
    hf_invocation_clear(&run);
    return status;
}

hf_tools hf_commands_as_tools(const hf_invocation *server)
{
    return (hf_tools){offers, list, call, server, hf_arg_given(server, "show-strings")};
}
