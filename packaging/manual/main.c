/* heapflame-manual KIND [FILE]: writes one of the documents in manual.h, during the build. */
#include "base/outfile.h"
#include "packaging/manual/manual.h"

#include <stdio.h>

static const struct {
    const char *kind;
    void (*write)(hf_sink *sink);
} documents[] = {
    {"man", hf_write_man_page},         {"markdown", hf_write_command_reference},
    {"bash", hf_write_bash_completion}, {"zsh", hf_write_zsh_completion},
    {"fish", hf_write_fish_completion},
};

static hf_status write_document(const char *kind, const char *path, hf_error *err)
{
    for (size_t i = 0; i < HF_COUNT(documents); i++) {
        if (strcmp(kind, documents[i].kind) != 0)
            continue;
        hf_outfile out;
        hf_status status = hf_outfile_open(&out, path, err);
        if (status != HF_OK)
            return status;
        documents[i].write(&out.sink);
        return hf_outfile_close(&out, HF_OK, err);
    }
    return hf_fail(err, HF_USAGE, HF_NO_OFFSET, "give man, markdown, bash, zsh or fish");
}

int main(int argc, char **argv)
{
    hf_error err = {0};
    if (write_document(argc > 1 ? argv[1] : "", argc > 2 ? argv[2] : NULL, &err) == HF_OK)
        return 0;
    (void)fprintf(stderr, "heapflame-manual: %s\n", err.message);
    return HF_EXIT_FAILURE;
}
