#include "answers/pictures/drawing.h"

#include "alloc/differential.h"
#include "alloc/merge.h"
#include "answers/load/view.h"
#include "answers/profiles/answers.h"
#include "base/path.h"
#include "base/phase.h"

#include <sys/stat.h>
#include <unistd.h>

hf_status hf_add_views(hf_profile **sum, const hf_request *request, char *const *paths,
                       size_t count, hf_error *err)
{
    for (size_t i = 0; i < count; i++) {
        hf_profile *part = NULL;
        hf_status status = hf_view_read(&part, request, paths[i], err);
        if (status == HF_OK && *sum) {
            status = hf_profile_merge(*sum, part, request->warnings, err);
            hf_profile_free(part);
        } else if (status == HF_OK) {
            *sum = part;
            status = hf_choose_metric(&part->default_metric, request, part, err);
        }
        if (status != HF_OK) {
            hf_error_in(err, paths[i]);
            return status;
        }
    }
    return HF_OK;
}

hf_measure hf_chosen_measure(const hf_request *request, const hf_profile *profile)
{
    if (request->reading.metric)
        return (hf_measure){profile->default_metric, HF_NONE};
    return hf_differential_measure(profile);
}

hf_pruning hf_chosen_pruning(const hf_request *request, hf_pruning otherwise)
{
    if (!request->drawing.min_percent.given)
        return otherwise;
    return (hf_pruning){.min_share = request->drawing.min_percent.value / 100,
                        .max_depth = otherwise.max_depth};
}

void hf_profile_replace(hf_profile **profile, hf_profile *replacement)
{
    hf_profile_free(*profile);
    *profile = replacement;
}

static hf_text file_name(const char *path)
{
    hf_text name = hf_text_of(path);
    while (name.length > 1 && hf_is_path_separator(name.data[name.length - 1]))
        name.length--;
    return hf_base_name(name);
}

char *hf_drawing_title(const hf_request *request)
{
    if (request->drawing.title)
        return hf_format("%s", request->drawing.title);
    hf_text first = file_name(request->files.items[0]);
    if (hf_text_is(first, "-"))
        first = hf_text_of("standard input");
    if (request->files.count == 1)
        return hf_text_copy(first);
    return hf_format("%.*s and %zu more", HF_TEXT_ARGS(first), request->files.count - 1);
}

char *hf_drawing_path(const hf_request *request, const char *ending)
{
    if (request->output.path)
        return hf_format("%s", request->output.path);
    if (!ending || request->output.sink || !isatty(STDOUT_FILENO))
        return NULL;
    hf_text stem = file_name(request->files.items[0]);
    if (hf_text_ends(stem, ".gz") || hf_text_ends(stem, ".zst"))
        stem = hf_text_take(stem, hf_text_find_last(stem, hf_text_of(".")));
    stem = hf_text_take(stem, hf_text_find_last(stem, hf_text_of(".")));
    if (!stem.length || stem.data[0] == '-' || stem.data[0] == '.')
        stem = hf_text_of(request->command);

    char *path = hf_format("%.*s%s", HF_TEXT_ARGS(stem), ending);
    struct stat taken;
    for (unsigned number = 2; lstat(path, &taken) == 0; number++) {
        hf_free(path);
        path = hf_format("%.*s-%u%s", HF_TEXT_ARGS(stem), number, ending);
    }
    return path;
}

hf_status hf_drawing_write(const hf_request *request, const char *path, hf_output_writer *write,
                           const void *content, hf_error *err)
{
    hf_status status = hf_write_output(request, path, write, content, err);
    if (status == HF_OK && path && !request->output.path)
        hf_note("wrote %s", path);
    return status;
}
