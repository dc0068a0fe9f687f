#include "answers/series/series.h"

#include "answers/series/tracing.h"

static hf_status read_heap(hf_heap **out, const void *request, const char *path, hf_error *err)
{
    hf_input input;
    hf_status status = hf_input_read(&input, request, path, err);
    *out = input.heap;
    hf_profile_free(input.profile);
    return status;
}

void hf_warn_left_out(const hf_request *request, const hf_error *damage)
{
    hf_text message = hf_text_of(damage->message);
    hf_text cause = hf_text_split(&message, '\n');
    hf_warn(request->warnings, "%s is left out: %.*s%s%.*s", damage->path, HF_TEXT_ARGS(cause),
            message.length ? "\n" : "", HF_TEXT_ARGS(message));
}

hf_status hf_check_evidence(size_t shortest_series, size_t good_count, size_t damaged_count,
                            hf_error *err)
{
    if (damaged_count == 0 || (shortest_series >= 3 && damaged_count * 3 <= good_count))
        return HF_OK;
    return hf_fail(
        err, HF_TRUNCATED, HF_NO_OFFSET,
        "there is no verdict: %zu of the %zu files %s damaged, and the rest are too few to rule out a leak\n"
        "Take or copy %s again.",
        damaged_count, good_count + damaged_count, damaged_count == 1 ? "is" : "are",
        damaged_count == 1 ? "it" : "them");
}

/* Returns how many there are. */
static size_t warn_of_damage(const hf_request *request, const hf_survey *survey)
{
    size_t count = 0;
    for (size_t i = 0; i < survey->left_out.count; i++) {
        const hf_left_out *file = &survey->left_out.items[i];
        if (file->error)
            hf_warn_left_out(request, file->error);
        else if (file->reason == HF_LEFT_OUT_NAMES_LOST)
            hf_warn(request->warnings, "%s is left out: holders are compared by their names",
                    file->path);
        count += file->reason == HF_LEFT_OUT_UNREADABLE || file->reason == HF_LEFT_OUT_NAMES_LOST;
    }
    return count;
}

static hf_status weigh_damage(const hf_judgement *judgement, const hf_request *request,
                              size_t file_count, hf_error *err)
{
    const hf_survey *survey = &judgement->survey;
    const hf_error *first = survey->left_out.count ? survey->left_out.items[0].error : NULL;
    size_t unreadable_count = 0;
    for (size_t i = 0; i < survey->left_out.count; i++)
        unreadable_count += survey->left_out.items[i].error != NULL;
    if (first && unreadable_count == file_count) {
        *err = *first;
        return err->status;
    }
    size_t damaged_count = warn_of_damage(request, survey);
    size_t shortest = judgement->series.count ? SIZE_MAX : 0;
    for (size_t i = 0; i < judgement->series.count; i++)
        shortest = HF_MIN(shortest, judgement->series.items[i].count);
    if (shortest && hf_series_verdict_of(&judgement->series.items[0]) != HF_SERIES_CLEAN)
        return HF_OK;
    if (judgement->unread_log)
        return hf_fail(err, HF_MALFORMED, HF_NO_OFFSET,
                       "there is no verdict: the heap shows no leak, but %s cannot be read\n"
                       "Mend that log, or move it away to judge the heap alone.",
                       judgement->unread_log);
    return hf_check_evidence(shortest, file_count - damaged_count, damaged_count, err);
}

static bool matches_in(const hf_series *series, hf_ignore_list pattern)
{
    for (size_t i = 0; i < series->growth.shares.count; i++) {
        const char *name = series->growth.shares.items[i].name;
        if (name && hf_ignores_name(pattern, hf_text_of(name)))
            return true;
    }
    for (uint32_t node = 1; node < series->history.tree->node_count; node++)
        if (hf_ignores_frame(pattern, series->history.tree, node))
            return true;
    return hf_ignores_name(pattern, hf_text_of(HF_NATIVE_HOLDER));
}

static void warn_of_idle_patterns(const hf_judgement *judgement, const hf_request *request,
                                  hf_ignore_list ignore)
{
    const hf_names *sources = &request->series.ignore.sources;
    for (size_t i = 0; i < sources->count; i++) {
        hf_ignore_list pattern = {.items = &ignore.items[i], .count = 1};
        bool matches = false;
        for (size_t j = 0; j < judgement->series.count && !matches; j++)
            matches = matches_in(&judgement->series.items[j], pattern);
        if (!matches)
            hf_warn(request->warnings,
                    "--ignore %s matches no holder\n"
                    "To ignore all the holders in a file or a package, put \" >\" after its name.",
                    sources->items[i]);
    }
}

/* The heap outlives the cache. */
static void drop_maps(hf_map_cache *maps, const hf_judgement *judgement)
{
    for (size_t i = 0; i < judgement->series.count; i++)
        if (judgement->series.items[i].newest)
            judgement->series.items[i].newest->graph->map_cache = NULL;
    hf_map_cache_clear(maps);
}

hf_status hf_series_read(hf_judgement *out, const hf_request *request, const hf_names *paths,
                         unsigned needs, hf_error *err)
{
    hf_map_cache maps = {0};
    hf_request strict = *request;
    strict.reading.map_cache = &maps;
    strict.reading.is_strict = true;
    /* With keys shown, each entry would get a frame of its own, and none would seem to pile up. */
    strict.reading.show_strings = false;
    hf_judge_options options = {.reader = {read_heap, &strict, needs},
                                .floor_bytes = HF_GIVEN_OR(request->series.noise_floor, -1),
                                .calls =
                                    HF_MIN(HF_GIVEN_OR(request->series.iterations, 0), INT32_MAX),
                                .seconds = request->series.seconds,
                                .shows_strings = request->reading.show_strings};
    options.is_test = options.calls > 0;
    *out = (hf_judgement){0};
    hf_status status =
        hf_ignore_list_compile(&options.ignore, &request->series.ignore.sources, err);
    if (status == HF_OK)
        status = hf_judge_files(out, paths, &options, request->warnings, err);
    if (status == HF_OK && out->series.count) {
        hf_apply_trace(&out->series.items[0], request);
        hf_series_review(&out->series.items[0], &options);
        warn_of_idle_patterns(out, request, options.ignore);
    }
    drop_maps(&maps, out);
    hf_ignore_list_clear(&options.ignore);
    if (status != HF_OK || out->survey.has_profiles)
        return status;
    return weigh_damage(out, request, paths->count, err);
}
