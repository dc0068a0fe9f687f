/* Runs a fuzz target on the named files, without libFuzzer, so that any compiler can test them. */
#include "base/sink.h"
#include "tests/fuzz/support/target.h"

#include <stdio.h>

static bool replay(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    hf_sink input = {0};
    char part[4096];
    for (size_t length = 0; (length = fread(part, 1, sizeof part, file)) > 0;)
        hf_sink_write(&input, (hf_text){part, length});
    LLVMFuzzerTestOneInput((const uint8_t *)hf_sink_contents(&input).data, input.length);
    hf_sink_free(&input);
    return fclose(file) == 0;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (!replay(argv[i])) {
            perror(argv[i]);
            return 1;
        }
    }
    return 0;
}
