/* Fuzzes the readers of an agent's messages, and of a tool's arguments. No question is answered. */
#include "cli/ask.h"
#include "cli/request.h"
#include "mcp/message.h"
#include "tests/fuzz/support/target.h"

static bool any_option(const hf_option *option)
{
    return option != NULL;
}

static void make_request(const hf_message *message)
{
    const hf_command *command = message->name ? hf_command_named(message->name) : NULL;
    if (!command || !command->answer || !message->arguments)
        return;
    hf_invocation run;
    hf_error err = {0};
    if (hf_invocation_read(&run, command, hf_text_of(message->arguments), any_option, &err) ==
        HF_OK) {
        hf_request request = hf_request_of(&run);
        hf_request_clear(&request);
    }
    hf_invocation_clear(&run);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    hf_messages messages;
    hf_error err = {0};
    (void)hf_messages_read(&messages, (hf_text){(const char *)data, size}, &err);
    for (size_t i = 0; i < messages.all.count; i++)
        make_request(&messages.all.items[i]);
    hf_messages_clear(&messages);
    return 0;
}
