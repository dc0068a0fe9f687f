/* A flamegraph as a picture that is complete without its script, web/svg.js. */
#include "base/escape.h"
#include "render/flame.h"
#include "render/label.h"
#include "render/layout.h"
#include "render/palette.h"
#include "render/unit.h"

extern const hf_text hf_embedded_svg_js, hf_embedded_svg_css;

/* In pixels. */
enum { WIDTH = 1280, MARGIN = 12, ROW = 20, PADDING = 4, TITLE_BASELINE = 28, LINE = 18 };

enum { MAX_NAME_BYTES = 400 };

typedef struct {
    const hf_flame *flame;
    hf_layout layout;
    int64_t *totals, *base_totals; /* the second is NULL unless this is a differential */
    hf_unit unit;
    const hf_swatch *swatches;
    uint32_t swatches_used; /* a bit for each */
    bool any_shared, any_recursive;
    hf_sink scratch;
} picture;

static hf_number_text change_text(const picture *p, uint32_t node)
{
    int64_t change = p->totals[node] - p->base_totals[node];
    if (change == 0)
        return (hf_number_text){"no change"};
    return hf_signed_text(change, hf_weight_text(change, p->unit));
}

static void write_heap_note(hf_sink *sink, const hf_heap_note *note)
{
    if (note->object_count)
        hf_sink_printf(sink, "\n%s object%s", hf_count_text(note->object_count).text,
                       note->object_count == 1 ? "" : "s");
    if (note->object_count && note->retained_bytes)
        hf_sink_printf(sink, ", retaining %s", hf_bytes_text(note->retained_bytes).text);
    if (note->shared)
        hf_sink_puts(sink, "\n" HF_MARK_SHARED " also held elsewhere");
    if (note->recursive)
        hf_sink_puts(sink, "\n" HF_MARK_RECURSIVE " includes deeper objects of the same kind");
}

/*
 * "1.2 MB", "1.2 MB (12.0%)" or "1.0 MB → 1.2 MB (+200 kB)", as the root or a differential needs.
 */
static void write_weight(hf_sink *sink, const picture *p, uint32_t node)
{
    if (p->base_totals) {
        hf_sink_xml(sink, hf_text_of(hf_weight_text(p->base_totals[node], p->unit).text));
        hf_sink_puts(sink, " → ");
    }
    hf_sink_xml(sink, hf_text_of(hf_weight_text(p->totals[node], p->unit).text));
    if (!p->base_totals && node == HF_ROOT)
        return;
    hf_number_text aside = p->base_totals ? change_text(p, node)
                                          : hf_percent_text(p->totals[node], p->totals[HF_ROOT]);
    hf_sink_puts(sink, " (");
    hf_sink_xml(sink, hf_text_of(aside.text));
    hf_sink_putc(sink, ')');
}

static void write_tooltip(hf_sink *sink, picture *p, uint32_t node, hf_frame frame)
{
    hf_sink_puts(sink, "<title>");
    hf_frame_write(hf_sink_reset(&p->scratch), frame);
    hf_sink_xml(sink, hf_sink_contents(&p->scratch));
    hf_sink_putc(sink, '\n');
    write_weight(sink, p, node);
    if (p->flame->profile->notes)
        write_heap_note(sink, &p->flame->profile->notes[node]);
    hf_sink_puts(sink, "</title>");
}

/* Each frame is an svg element of its own, which clips its label. */
static void write_frame(hf_sink *sink, picture *p, hf_box box)
{
    const hf_profile *profile = p->flame->profile;
    hf_frame frame = hf_profile_node_frame(profile, box.node);
    frame.name = hf_text_clip(frame.name, MAX_NAME_BYTES);
    frame.file = hf_text_clip(frame.file, MAX_NAME_BYTES);
    unsigned swatch =
        p->base_totals ? hf_change_of(p->base_totals[box.node], p->totals[box.node]) : frame.kind;
    p->swatches_used |= box.node == HF_ROOT && !p->base_totals ? 0 : 1U << swatch;
    p->any_shared |= profile->notes && profile->notes[box.node].shared;
    p->any_recursive |= profile->notes && profile->notes[box.node].recursive;

    double scale = (WIDTH - 2 * MARGIN) / (double)p->layout.boxes.items[0].width;
    double width = (double)box.width * scale;
    hf_sink_printf(sink, "<svg x=\"%.3f\" y=\"%u\" width=\"%.3f\" height=\"%d\"",
                   MARGIN + (double)box.start * scale, box.depth * ROW, width, ROW);
    hf_number_text amount =
        p->base_totals ? change_text(p, box.node) : hf_weight_text(p->totals[box.node], p->unit);
    hf_write_label_detail(hf_sink_reset(&p->scratch), profile, box.node);
    hf_text detail = hf_text_clip(hf_sink_contents(&p->scratch), MAX_NAME_BYTES);
    hf_sink_printf(sink, " data-span=\"%lld %lld", (long long)box.start, (long long)box.width);
    if (p->base_totals)
        hf_sink_printf(sink, " %lld", (long long)(p->totals[box.node] - p->base_totals[box.node]));
    hf_sink_puts(sink, frame.kind == HF_KIND_OTHER ? "\" data-pruned=\"\"" : "\"");
    hf_sink_xml_attribute(sink, "data-name", frame.name);
    hf_sink_xml_attribute(sink, "data-detail", detail);
    hf_sink_xml_attribute(sink, "data-amount", hf_text_of(amount.text));
    hf_sink_printf(sink, "><rect width=\"100%%\" height=\"%d\" fill=\"%s\"/>", ROW,
                   p->swatches[swatch].colour);
    hf_sink_printf(sink, "<text x=\"%d\" y=\"14\">", PADDING);
    hf_write_fitted_label(sink, frame.name, detail, hf_text_of(amount.text), width - 2 * PADDING);
    hf_sink_puts(sink, "</text>");
    write_tooltip(sink, p, box.node, frame);
    hf_sink_puts(sink, "</svg>\n");
}

/* Where the next thing goes, in text that wraps. */
typedef struct {
    double x;
    unsigned y;
} pen;

static pen advance(pen *at, double width)
{
    if (at->x > MARGIN && at->x + width > WIDTH - MARGIN)
        *at = (pen){MARGIN, at->y + LINE};
    pen place = *at;
    at->x += width;
    return place;
}

static void write_legend_entry(hf_sink *sink, pen *at, const char *name, const char *colour)
{
    double indent = colour ? 16 : 0;
    pen place = advance(at, indent + hf_label_width(hf_text_of(name)) + 18);
    if (colour)
        hf_sink_printf(sink, "<rect x=\"%.0f\" y=\"%u\" width=\"12\" height=\"12\" fill=\"%s\"/>",
                       place.x, place.y - 10, colour);
    hf_sink_printf(sink, "<text x=\"%.0f\" y=\"%u\">%s</text>\n", place.x + indent, place.y, name);
}

static void write_legend(hf_sink *sink, const picture *p, pen *at)
{
    hf_sink_puts(sink, "<g id=\"legend\" class=\"quiet\">\n");
    for (unsigned i = 0; p->swatches_used >> i; i++)
        if (p->swatches_used >> i & 1)
            write_legend_entry(sink, at, p->swatches[i].name, p->swatches[i].colour);
    if (p->any_shared)
        write_legend_entry(sink, at, HF_MARK_SHARED " also held elsewhere", NULL);
    if (p->any_recursive)
        write_legend_entry(sink, at, HF_MARK_RECURSIVE " recursion folded in", NULL);
    hf_sink_puts(sink, "</g>\n");
}

/* A line of small print, or several if it is long. */
static void write_paragraph(hf_sink *sink, pen *at, const char *words)
{
    if (!words)
        return;
    hf_sink_printf(sink, "<text class=\"quiet\" x=\"%d\" y=\"%u\">", MARGIN, at->y);
    for (hf_text rest = hf_text_of(words); rest.length;) {
        hf_text word = hf_text_split(&rest, ' ');
        unsigned line = at->y;
        if (advance(at, hf_label_width(word) + hf_label_width(hf_text_of(" "))).y != line)
            hf_sink_printf(sink, "</text><text class=\"quiet\" x=\"%d\" y=\"%u\">", MARGIN, at->y);
        hf_sink_xml(sink, word);
        hf_sink_puts(sink, rest.length ? " " : "");
    }
    hf_sink_puts(sink, "</text>\n");
    *at = (pen){MARGIN, at->y + LINE};
}

/*
 * The total must fit after the title. So a long title loses its start, which is the least useful
 * part of a path.
 */
static void write_title(hf_sink *sink, hf_text title)
{
    enum { MOST_WIDTH = 560 }; /* as a label; the heading's letters are larger and bold */
    title = hf_text_drop(title, title.length - HF_MIN(title.length, MAX_NAME_BYTES));
    hf_sink_puts(sink, hf_label_width(title) > MOST_WIDTH ? "…" : "");
    while (hf_label_width(title) > MOST_WIDTH)
        (void)hf_utf8_next(&title);
    hf_sink_xml(sink, title);
}

/* Returns the height that it took. */
static unsigned write_heading(hf_sink *sink, const picture *p)
{
    const hf_flame *flame = p->flame;
    hf_sink_printf(sink, "<text id=\"heading\" x=\"%d\" y=\"%d\">", MARGIN, TITLE_BASELINE);
    write_title(sink, hf_text_of(flame->title));
    hf_sink_puts(sink, "<tspan class=\"quiet\" dx=\"12\">");
    write_weight(sink, p, HF_ROOT);
    hf_sink_puts(sink, "</tspan></text>\n");
    pen at = {MARGIN, TITLE_BASELINE + LINE + 4};
    write_paragraph(sink, &at, flame->remark);
    write_paragraph(sink, &at, flame->profile->caveat);
    if (p->base_totals)
        write_paragraph(sink, &at,
                        "Width is the larger of before and after, so what vanished is drawn too.");
    if (!p->layout.boxes.items[0].width)
        write_paragraph(sink, &at, "There is nothing to draw: every weight is zero.");
    at.y += 4;
    write_legend(sink, p, &at);
    return at.y + MARGIN;
}

static void write_document(hf_sink *sink, picture *p)
{
    /* The legend lists what the frames used, and the height depends on the legend. */
    hf_sink frames = {0};
    for (size_t i = 0; i < p->layout.boxes.count; i++)
        if (p->layout.boxes.items[i].width)
            write_frame(&frames, p, p->layout.boxes.items[i]);
    hf_sink heading = {0};
    unsigned top = write_heading(&heading, p);
    unsigned height = top + (p->layout.max_depth + 1) * ROW + MARGIN;

    hf_sink_printf(sink,
                   "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                   "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
                   "viewBox=\"0 0 %d %u\" data-top=\"%u\"",
                   WIDTH, height, WIDTH, height, top);
    hf_sink unit = {0};
    hf_put_unit(&(hf_json_writer){.sink = &unit}, NULL, p->unit);
    hf_sink_xml_attribute(sink, "data-unit", hf_sink_contents(&unit));
    hf_sink_free(&unit);
    hf_sink_puts(sink, ">\n<title>");
    hf_sink_xml(sink, hf_text_of(p->flame->title));
    hf_sink_printf(sink, "</title>\n<style>\n%.*s</style>\n", HF_TEXT_ARGS(hf_embedded_svg_css));
    hf_sink_puts(sink, "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n<g id=\"header\">\n");
    hf_sink_write(sink, hf_sink_contents(&heading));
    hf_sink_printf(sink, "</g>\n<g id=\"frames\" transform=\"translate(0 %u)\">\n", top);
    hf_sink_write(sink, hf_sink_contents(&frames));
    hf_sink_puts(sink, "</g>\n");
    if (hf_sink_contents(&frames).length)
        hf_sink_printf(sink, "<script><![CDATA[\n%.*s]]></script>\n",
                       HF_TEXT_ARGS(hf_embedded_svg_js));
    hf_sink_puts(sink, "</svg>\n");
    hf_sink_free(&heading);
    hf_sink_free(&frames);
}

void hf_write_svg(hf_sink *sink, const hf_flame *flame)
{
    hf_measure measure = flame->measure;
    picture p = {
        .flame = flame,
        .layout = hf_lay_out(flame->profile, measure),
        .totals = hf_profile_totals(flame->profile, measure.metric),
        .unit = flame->profile->metrics.items[measure.metric].unit,
        .swatches = hf_kind_swatches,
    };
    if (measure.base != HF_NONE) {
        p.base_totals = hf_profile_totals(flame->profile, measure.base);
        p.swatches = hf_change_swatches;
    }
    write_document(sink, &p);
    hf_sink_free(&p.scratch);
    hf_free(p.base_totals);
    hf_free(p.totals);
    hf_free(p.layout.boxes.items);
}
