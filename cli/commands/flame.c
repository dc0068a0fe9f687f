/* heapflame flame FILE... */
#include "render/flame.h"
#include "alloc/differential.h"
#include "answers/drawing.h"
#include "answers/page.h"
#include "answers/profile_answers.h"
#include "answers/view.h"
#include "base/phase.h"
#include "heapsnap/compare/align.h"
#include "render/pprof.h"

static const hf_option flame_options[] = {
    {"output", HF_OPTION_FILE, "FILE", "Write here, in the format that the name ends in"},
    {"format", HF_OPTION_CHOICE, "svg|html|folded|pprof|speedscope",
     "The output's format (default: svg)"},
    {"base", HF_OPTION_FILE, "OLD", "Draw the change from this file; repeat to add several up"},
    {"growth", HF_OPTION_FLAG, NULL, "With --base, draw only what was gained"},
    {"inverted", HF_OPTION_FLAG, NULL, "Put the leaves on top, above what holds or calls them"},
    {"focus", HF_OPTION_REGEX, "REGEX", "Keep only the stacks through a frame that matches"},
    {"hide", HF_OPTION_REGEX, "REGEX", "Take out matching frames; their parents get the weight"},
    {"min-percent", HF_OPTION_NUMBER, "P", "Gather narrower frames into (other) (SVG: 0.05)"},
    {"title", HF_OPTION_TEXT, "TEXT", "The heading (default: the file's name)"},
    {0},
};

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

static void write_pprof(hf_sink *sink, const void *subject)
{
    const hf_flame *flame = subject;
    hf_write_pprof(sink, flame->profile, flame->measure.metric);
}

typedef struct {
    const char *name;
    const char *endings[3];
    bool fits_terminal;
    hf_pruning pruning;
    hf_output_writer *write; /* NULL for the page, which prunes itself */
} flame_format;

static const flame_format formats[] = {
    {"svg", {".svg"}, false, {0.0005, 8000, 1000}, write_svg},
    {"html", {".html", ".htm"}, false, {0, 0, 0}, NULL},
    {"folded", {".folded", ".collapsed", ".txt"}, true, {0, 0, 0}, write_folded},
    {"pprof", {".pb.gz", ".pprof"}, false, {0, 0, 0}, write_pprof},
    {"speedscope",
     {".speedscope.json", ".json", ".speedscope"},
     false,
     {0, 0, 0},
     write_speedscope},
};

static bool has_ending(const flame_format *format, hf_text path)
{
    for (size_t i = 0; i < HF_COUNT(format->endings) && format->endings[i]; i++)
        if (hf_text_ends(path, format->endings[i]))
            return true;
    return false;
}

static hf_status choose_format(const flame_format **out, const hf_invocation *run, hf_error *err)
{
    const char *name = hf_arg_text(run, "format");
    const char *path = hf_arg_given(run, "output") ? hf_arg_text(run, "output") : "-";
    for (*out = formats; *out < formats + HF_COUNT(formats); ++*out)
        if (name ? strcmp(name, (*out)->name) == 0 : has_ending(*out, hf_text_of(path)))
            return HF_OK;
    *out = formats;
    const char *dot = strrchr(path, '.');
    if (!dot || strchr(dot, '/'))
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

static hf_status compare_with_base(drawing *d, hf_invocation *run, hf_error *err)
{
    hf_profile *base = NULL;
    hf_profile *both = NULL;
    hf_status status = HF_OK;
    const char *path = NULL;
    size_t count = 0;
    for (; status == HF_OK && (path = hf_arg_nth(run, "base", count)); count++)
        status = hf_add_views(&base, run, &path, 1, err);
    path = hf_arg_nth(run, "base", 0);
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

static void remark_on_patterns(drawing *d, const hf_invocation *run, const char *lead,
                               const char *option)
{
    hf_sink_puts(remark(d), lead);
    const char *pattern = NULL;
    for (size_t i = 0; (pattern = hf_arg_nth(run, option, i)); i++)
        hf_sink_printf(&d->remark, "%s /%s/", i ? " or" : "", pattern);
    hf_sink_putc(&d->remark, '.');
}

/* Focus goes first, so that it can name a frame that is then hidden. */
static hf_status filter(drawing *d, const hf_invocation *run, hf_error *err)
{
    hf_pattern *focus = hf_arg_pattern(run, "focus");
    if (focus) {
        hf_profile_replace(&d->profile, hf_profile_focus(d->profile, focus));
        hf_pattern_free(focus);
        if (d->profile->node_count == 1)
            return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                           "no frame matches --focus '%s'\n"
                           "It is a regular expression, and case matters. "
                           "--format folded lists the frames.",
                           hf_arg_text(run, "focus"));
        remark_on_patterns(d, run, "Only the stacks through", "focus");
    }
    hf_pattern *hide = hf_arg_pattern(run, "hide");
    if (hide) {
        hf_profile_replace(&d->profile, hf_profile_hide(d->profile, hide));
        hf_pattern_free(hide);
        remark_on_patterns(d, run, "Without the frames that match", "hide");
    }
    return HF_OK;
}

static hf_status reshape(drawing *d, const hf_invocation *run, hf_pruning pruning, hf_error *err)
{
    hf_status status = filter(d, run, err);
    if (status == HF_OK && hf_arg_given(run, "growth"))
        status = keep_growth(d, err);
    if (status != HF_OK)
        return status;
    if (hf_arg_given(run, "inverted")) {
        hf_profile_replace(&d->profile,
                           hf_profile_invert(d->profile, d->measure, pruning.min_share));
        hf_sink_puts(remark(d), "Inverted: each frame is above what holds or calls it.");
    }
    if (pruning.min_share > 0 || pruning.max_depth)
        hf_profile_replace(&d->profile, hf_profile_prune(d->profile, &d->measure, 1, pruning));
    return HF_OK;
}

static hf_status write_page(drawing *d, hf_invocation *run, hf_error *err)
{
    bool is_one_heap = d->profile->notes && run->operands.count == 1;
    bool is_owner_tree = !hf_arg_given(run, "view") || hf_arg_is(run, "view", "owners");
    hf_sink_putc(&d->remark, '\0');
    hf_page page = {.snapshot = is_one_heap ? run->operands.items[0] : NULL};
    hf_page_view view = {
        .key = "graph",
        .name = "Graph",
        .remark = d->remark.data,
        .has_paths = is_owner_tree && !hf_arg_given(run, "hide") && !hf_arg_given(run, "inverted"),
        .measure = d->measure,
    };
    hf_page_add_view(&page, run, view, d->profile,
                     d->profile->notes ? HF_PAGE_OWNER_NODES : HF_PAGE_STACK_NODES);
    hf_status status = hf_page_write(&page, run, err);
    hf_page_clear(&page);
    return status;
}

static hf_status write_drawing(drawing *d, const hf_invocation *run, const flame_format *format,
                               hf_error *err)
{
    char *title = hf_drawing_title(run);
    char *words = d->remark.length ? hf_text_copy(hf_sink_contents(&d->remark)) : NULL;
    char *path = hf_drawing_path(run, format->fits_terminal ? NULL : format->endings[0]);
    hf_flame flame = {d->profile, d->measure, title, words};
    hf_status status = hf_drawing_write(run, path, format->write, &flame, err);
    hf_free(path);
    hf_free(words);
    hf_free(title);
    return status;
}

static hf_status run_flame(hf_invocation *run, hf_error *err)
{
    drawing d = {0};
    const flame_format *format = NULL;
    hf_status status = choose_format(&format, run, err);
    if (status == HF_OK)
        status = hf_check_page_options(run, err);
    if (status == HF_OK)
        status = hf_add_views(&d.profile, run, run->operands.items, run->operands.count, err);
    if (status != HF_OK)
        goto done;
    d.measure = hf_chosen_measure(run, d.profile);
    if (hf_arg_given(run, "base"))
        status = compare_with_base(&d, run, err);
    if (status != HF_OK)
        goto done;
    hf_phase phase = hf_phase_begin("reshaping");
    hf_pruning pruning = format->write ? hf_chosen_pruning(run, format->pruning) : format->pruning;
    status = reshape(&d, run, pruning, err);
    hf_phase_end(phase);
    if (status == HF_OK)
        status = format->write ? write_drawing(&d, run, format, err) : write_page(&d, run, err);
done:
    hf_profile_free(d.profile);
    hf_sink_free(&d.remark);
    return status;
}

const hf_command hf_flame_command = {
    .name = "flame",
    .rank = 30,
    .operands = "FILE...",
    .min_operands = 1,
    .max_operands = HF_ANY_NUMBER,
    .summary = "Draw the flamegraph",
    .description =
        "For a snapshot, draws which variable in which file holds the memory. For a\n"
        "profile, draws the stacks that allocated it. Several files are added together.\n"
        "\n"
        "Open the SVG in a browser to zoom and search. Without -o it goes to standard\n"
        "output or, on a terminal, to a new file named after the input.",
    .examples = "heapflame flame app.heapsnapshot -o heap.svg\n"
                "heapflame flame app.heapsnapshot --focus sessions -o sessions.svg\n"
                "heapflame flame new.heapsnapshot --base old.heapsnapshot -o change.svg\n"
                "heapflame flame *.heapprofile --inverted -o sites.svg",
    .options = {flame_options, hf_metric_options, hf_view_options, hf_page_options,
                hf_input_options},
    .run = run_flame,
};
