#include "cli/request.h"

#include "base/path.h"
#include "mcp/answer.h"

static hf_given_integer integer(const hf_invocation *run, const char *name)
{
    return (hf_given_integer){hf_arg_given(run, name), hf_arg_integer(run, name, 0)};
}

static hf_given_number number(const hf_invocation *run, const char *name)
{
    return (hf_given_number){hf_arg_given(run, name), hf_arg_number(run, name, 0)};
}

static hf_names list(const hf_invocation *run, const char *name)
{
    hf_names values = {0};
    for (const char *value; (value = hf_arg_nth(run, name, values.count));)
        HF_PUSH(&values, hf_text_copy(hf_text_of(value)));
    return values;
}

static hf_regexes regexes(const hf_invocation *run, const char *name)
{
    return (hf_regexes){list(run, name), hf_arg_pattern(run, name)};
}

static hf_view_type view_type(const hf_invocation *run)
{
    static const char *const names[] = {
        [HF_VIEW_OWNERS] = "owners",
        [HF_VIEW_DOMINATORS] = "dominators",
        [HF_VIEW_ALLOCATIONS] = "allocations",
    };
    for (hf_view_type type = HF_VIEW_OWNERS; type < HF_COUNT(names); type++)
        if (hf_arg_is(run, "view", names[type]))
            return type;
    return HF_VIEW_USUAL;
}

static hf_reading reading(const hf_invocation *run)
{
    return (hf_reading){
        .format = hf_arg_text(run, "input-format"),
        .map_folders = list(run, "source-maps"),
        .perf_maps = list(run, "perf-map"),
        .binaries = list(run, "binary"),
        .ignores_map_comments = hf_arg_given(run, "no-source-maps"),
        .show_strings = hf_arg_given(run, "show-strings"),
        .metric = hf_arg_text(run, "metric"),
    };
}

static hf_drawing_request drawing(const hf_invocation *run)
{
    return (hf_drawing_request){
        .bases = list(run, "base"),
        .only_growth = hf_arg_given(run, "growth"),
        .inverted = hf_arg_given(run, "inverted"),
        .focus = regexes(run, "focus"),
        .hide = regexes(run, "hide"),
        .min_percent = number(run, "min-percent"),
        .title = hf_arg_text(run, "title"),
    };
}

static hf_gate_request gate(const hf_invocation *run)
{
    return (hf_gate_request){
        .baseline = hf_arg_text(run, "baseline"),
        .budgets = hf_arg_text(run, "budgets"),
        .max_growth = hf_arg_text(run, "max-growth"),
        .max_total_bytes = integer(run, "max-total"),
        .includes_engine = hf_arg_given(run, "include-engine"),
    };
}

static hf_output_request output(const hf_invocation *run)
{
    hf_output_request result = {.path = hf_arg_text(run, "output"),
                                .format = hf_format_named(hf_arg_text(run, "format")),
                                .next_operand = run->after_output,
                                .has_values = run->command->shows_values};
    const hf_option *formats = hf_option_named(run->command, "format");
    for (hf_text rest = hf_text_of(formats ? formats->value : ""); rest.length;) {
        char *name = hf_text_copy(hf_text_split(&rest, '|'));
        result.offered_formats |= 1U << hf_format_named(name);
        hf_free(name);
    }
    return result;
}

hf_request hf_request_of(hf_invocation *run)
{
    hf_request request = {
        .command = run->command->name,
        .warnings = &run->warnings,
        .reading = reading(run),
        .output = output(run),
        .offset = run->offset,
        .limit = integer(run, "limit"),
        .internals = hf_arg_given(run, "internals"),
        .avoid = regexes(run, "avoid"),
        .match = regexes(run, "match"),
        .objects = {hf_arg_text(run, "class"), regexes(run, "name"), hf_arg_given(run, "detached"),
                    list(run, "field")},
        .depth = integer(run, "depth"),
        .under = hf_arg_text(run, "under"),
        .view = {view_type(run), number(run, "from"), number(run, "to")},
        .drawing = drawing(run),
        .page = {hf_arg_text(run, "source-url"), hf_arg_text(run, "source-root"),
                 hf_arg_given(run, "embed-source")},
        .series = {regexes(run, "ignore"), integer(run, "noise-floor"), integer(run, "iterations"),
                   .lists_probes = hf_arg_given(run, "probes"),
                   .pacing = hf_arg_text(run, "pacing"), .earlier = hf_arg_text(run, "compare")},
        .gate = gate(run),
        .redact = {regexes(run, "keep"), hf_arg_given(run, "strict")},
    };
    for (size_t i = 0; !run->command->runs_program && i < run->operands.count; i++) {
        if (i == 1 && run->command->takes_target)
            request.target = run->operands.items[i];
        else
            HF_PUSH(&request.files, hf_text_copy(hf_text_of(run->operands.items[i])));
    }
    for (size_t i = 0; i < request.files.count; i++)
        hf_path_trust_share(request.files.items[i]);
    for (size_t i = 0; i < request.reading.map_folders.count; i++)
        hf_path_trust_share(request.reading.map_folders.items[i]);
    hf_path_trust_share(request.page.source_root);
    hf_path_trust_share(request.series.earlier);
    if (run->agent)
        hf_mcp_confine(&request, run->agent);
    return request;
}

void hf_request_clear(hf_request *request)
{
    hf_names lists[] = {request->files,
                        request->reading.map_folders,
                        request->reading.perf_maps,
                        request->reading.binaries,
                        request->drawing.bases,
                        request->objects.fields};
    for (size_t i = 0; i < HF_COUNT(lists); i++)
        hf_names_clear(&lists[i]);
    hf_request_regexes patterns = hf_regexes_of(request);
    for (size_t i = 0; i < HF_COUNT(patterns.all); i++) {
        hf_names_clear(&patterns.all[i].sources);
        hf_pattern_free(patterns.all[i].pattern);
    }
    *request = (hf_request){0};
}

hf_status hf_invocation_run(hf_invocation *run, hf_error *err)
{
    if (run->command->run)
        return run->command->run(run, err);
    hf_request request = hf_request_of(run);
    bool is_finding = false;
    hf_status status = hf_respond(&is_finding, run->command->answer, &request, err);
    run->exit_status = is_finding ? HF_EXIT_FINDING : 0;
    hf_request_clear(&request);
    return status;
}
