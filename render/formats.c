#include "render/formats.h"

/* Where two share an ending, the first has it. */
static const struct {
    const char *name;
    const char *endings[3];
} table[HF_FORMAT_COUNT] = {
    [HF_FORMAT_TEXT] = {"text", {".txt"}},
    [HF_FORMAT_MARKDOWN] = {"markdown", {".md"}},
    [HF_FORMAT_JSON] = {"json", {".json"}},
    [HF_FORMAT_CSV] = {"csv", {".csv"}},
    [HF_FORMAT_JUNIT] = {"junit", {".xml"}},
    [HF_FORMAT_SVG] = {"svg", {".svg"}},
    [HF_FORMAT_HTML] = {"html", {".html", ".htm"}},
    [HF_FORMAT_FOLDED] = {"folded", {".folded", ".collapsed", ".txt"}},
    [HF_FORMAT_PPROF] = {"pprof", {".pb.gz", ".pprof"}},
    [HF_FORMAT_SPEEDSCOPE] = {"speedscope", {".speedscope.json", ".json", ".speedscope"}},
};

hf_output_format hf_format_named(const char *name)
{
    for (hf_output_format format = HF_FORMAT_TEXT; name && format < HF_FORMAT_COUNT; format++)
        if (strcmp(name, table[format].name) == 0)
            return format;
    return HF_FORMAT_UNSET;
}

const char *hf_format_ending(hf_output_format format)
{
    return table[format].endings[0];
}

hf_path_format hf_format_of_path(const char *path, unsigned formats)
{
    hf_path_format found = {0};
    for (hf_output_format format = HF_FORMAT_TEXT; path && format < HF_FORMAT_COUNT; format++) {
        for (size_t i = 0; formats >> format & 1 && i < HF_COUNT(table->endings); i++) {
            const char *ending = table[format].endings[i];
            if (ending && strlen(ending) > found.ending_length &&
                hf_text_ends(hf_text_of(path), ending))
                found = (hf_path_format){format, strlen(ending)};
        }
    }
    return found;
}
