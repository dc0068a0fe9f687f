/* `flame`: reshapes a profile, and draws it. */
#include "render/flame.h"
#include "alloc/differential.h"
#include "answers/answers.h"
#include "answers/load/view.h"
#include "answers/pictures/drawing.h"
#include "answers/pictures/page.h"
#include "answers/profiles/answers.h"
#include "base/phase.h"
#include "heapsnap/compare/align.h"
#include "render/pprof.h"

static void write_svg(hf_sink *sink, const void *flame)
{
    hf_write_svg(sink, flame);
}

static void write_folded(hf_sink *sink, const void *flame)
{
    hf_write_folded(sink, flame);
}

static void write_speedscope(hf_sink *sink, const void *flame)
{
    hf_write_speedscope(sink, flame);
}

static void write_pprof(hf_sink *sink, const void *content)
{
    const hf_flame *flame = content;
    hf_write_pprof(sink, flame->profile, flame->measure.metric);
}

typedef struct {
    bool fits_terminal;
    hf_pruning pruning;
    hf_output_writer *write; /* NULL for the page, which prunes itself */
} flame_format;

static const flame_format formats[HF_FORMAT_COUNT] = {
    [HF_FORMAT_SVG] = {false,
                       {.min_share = 0.0005, .max_nodes = 8000, .max_depth = 1000},
                       write_svg},
    [HF_FORMAT_FOLDED] = {true, {0}, write_folded},
    [HF_FORMAT_PPROF] = {false, {0}, write_pprof},
    [HF_FORMAT_SPEEDSCOPE] = {false, {0}, write_speedscope},
};

static hf_status choose_format(hf_output_format *out, const hf_request *request, hf_error *err)
{
    if ((*out = hf_chosen_format(request, HF_FLAME_FORMATS)))
        return HF_OK;
    *out = HF_FORMAT_SVG;
    const char *path = request->output.path ? request->output.path : "-";
    const char *dot = strrchr(path, '.');
    if (!dot || strpbrk(dot, "/\\"))
        return HF_OK;
    return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                   "no flamegraph format ends in %s\n"
                   "End the name in .svg, .html, .folded, .pb.gz or .json, or give --format.",
                   dot);
}

/* The profile on its way to being drawn. */
typedef struct {
    hf_profile *profile;
    hf_measure measure;
    hf_sink remark;
} drawing;

/* Starts a sentence about what was done to the profile. */
static hf_sink *remark(drawing *d)
{
    if (d->remark.length)
        hf_sink_putc(&d->remark, ' ');
    return &d->remark;
}

static hf_status compare_with_base(drawing *d, const hf_request *request, hf_error *err)
{
    hf_profile *base = NULL;
    hf_profile *both = NULL;
    size_t count = request->drawing.bases.count;
    const char *path = request->drawing.bases.items[0];
    hf_status status = hf_add_views(&base, request, request->drawing.bases.items, count, err);
    if (status == HF_OK && base && base->notes && d->profile->notes) {
        hf_profile *trees[] = {base, d->profile};
        hf_owners_align(trees, 2);
        base = trees[0];
        d->profile = trees[1];
    }
    if (status == HF_OK)
        status = hf_profile_compare(&both, base, d->profile, d->measure.metric, err);
    hf_profile_free(base);
    if (status != HF_OK) {
        hf_error_in(err, path);
        return status;
    }
    hf_profile_replace(&d->profile, both);
    d->measure = hf_differential_measure(both);
    hf_sink_printf(remark(d), "Compared with %.*s%s.",
                   HF_TEXT_ARGS(hf_short_path(hf_text_of(path))), count > 1 ? " and more" : "");
    return HF_OK;
}

static hf_status keep_growth(drawing *d, hf_error *err)
{
    if (d->measure.base == HF_NONE)
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                       "--growth needs something to compare with\nAdd --base OLD.");
    hf_profile_replace(&d->profile, hf_profile_growth(d->profile));
    d->measure = (hf_measure){d->profile->default_metric, HF_NONE};
    hf_sink_puts(remark(d), "Only what was gained is drawn.");
    return HF_OK;
}

static void remark_on_patterns(drawing *d, const char *lead, const hf_regexes *regexes)
{
    hf_sink_puts(remark(d), lead);
    for (size_t i = 0; i < regexes->sources.count; i++)
        hf_sink_printf(&d->remark, "%s /%s/", i ? " or" : "", regexes->sources.items[i]);
    hf_sink_putc(&d->remark, '.');
}

/* Focus goes first, so that it can name a frame that is then hidden. */
static hf_status filter(drawing *d, const hf_request *request, hf_error *err)
{
    const hf_pattern *focus = request->drawing.focus.pattern;
    if (focus) {
        hf_profile_replace(&d->profile, hf_profile_focus(d->profile, focus));
        if (d->profile->node_count == 1)
            return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                           "no frame matches --focus '%s'\n"
                           "It is a regular expression, and case matters. "
                           "--format folded lists the frames.",
                           HF_LAST(&request->drawing.focus.sources));
        remark_on_patterns(d, "Only the stacks through", &request->drawing.focus);
    }
    const hf_pattern *hide = request->drawing.hide.pattern;
    if (hide) {
        hf_profile_replace(&d->profile, hf_profile_hide(d->profile, hide));
        remark_on_patterns(d, "Without the frames that match", &request->drawing.hide);
    }
    return HF_OK;
}

static hf_status reshape(drawing *d, const hf_request *request, hf_pruning pruning, hf_error *err)
{
    hf_status status = filter(d, request, err);
    if (status == HF_OK && request->drawing.only_growth)
        status = keep_growth(d, err);
    if (status != HF_OK)
        return status;
    if (request->drawing.inverted) {
        hf_profile_replace(&d->profile,
                           hf_profile_invert(d->profile, d->measure, pruning.min_share));
        hf_sink_puts(remark(d), "Inverted: each frame is above what holds or calls it.");
    }
    if (pruning.min_share > 0 || pruning.max_depth)
        hf_profile_replace(&d->profile, hf_profile_prune(d->profile, &d->measure, 1, pruning));
    return HF_OK;
}

static hf_status write_page(drawing *d, const hf_request *request, hf_error *err)
{
    bool is_one_heap = d->profile->notes && request->files.count == 1;
    bool is_owner_tree = !request->view.type || request->view.type == HF_VIEW_OWNERS;
    hf_sink_putc(&d->remark, '\0');
    hf_page page = {.snapshot = is_one_heap ? request->files.items[0] : NULL};
    hf_page_view view = {
        .key = "graph",
        .name = "Graph",
        .remark = d->remark.data,
        .has_paths = is_owner_tree && !request->drawing.hide.pattern && !request->drawing.inverted,
        .is_inverted = request->drawing.inverted,
        .measure = d->measure,
    };
    hf_page_add_view(&page, request, view, d->profile,
                     d->profile->notes ? HF_PAGE_OWNER_NODES : HF_PAGE_STACK_NODES);
    hf_status status = hf_page_write(&page, request, err);
    hf_page_clear(&page);
    return status;
}

static hf_status write_drawing(drawing *d, const hf_request *request, hf_output_format format,
                               hf_error *err)
{
    char *title = hf_drawing_title(request);
    char *prose = d->remark.length ? hf_text_copy(hf_sink_contents(&d->remark)) : NULL;
    char *path =
        hf_drawing_path(request, formats[format].fits_terminal ? NULL : hf_format_ending(format));
    hf_flame flame = {d->profile, d->measure, title, prose};
    hf_status status = hf_drawing_write(request, path, formats[format].write, &flame, err);
    hf_free(path);
    hf_free(prose);
    hf_free(title);
    return status;
}

hf_status hf_answer_flame(hf_answer *out, const hf_request *request, hf_error *err)
{
    out->is_written = true;
    drawing d = {0};
    hf_output_format format = HF_FORMAT_UNSET;
    hf_status status = choose_format(&format, request, err);
    if (status == HF_OK)
        status = hf_check_page_options(request, err);
    if (status == HF_OK)
        status = hf_add_views(&d.profile, request, request->files.items, request->files.count, err);
    if (status != HF_OK)
        goto done;
    if (format == HF_FORMAT_HTML && d.profile->notes)
        hf_note_namesakes(d.profile);
    d.measure = hf_chosen_measure(request, d.profile);
    if (request->drawing.bases.count)
        status = compare_with_base(&d, request, err);
    if (status != HF_OK)
        goto done;
    hf_phase phase = hf_phase_begin("reshaping");
    bool is_page = format == HF_FORMAT_HTML;
    hf_pruning pruning =
        is_page ? (hf_pruning){0} : hf_chosen_pruning(request, formats[format].pruning);
    status = reshape(&d, request, pruning, err);
    hf_phase_end(phase);
    if (status == HF_OK)
        status = is_page ? write_page(&d, request, err) : write_drawing(&d, request, format, err);
done:
    hf_profile_free(d.profile);
    hf_sink_free(&d.remark);
    return status;
}
