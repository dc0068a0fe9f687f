/* Folded stacks: "root;caller;leaf WEIGHT", or two weights for before and after. */
#include "alloc/import/amounts.h"
#include "alloc/import/formats.h"
#include "alloc/import/lines.h"
#include "alloc/import/names.h"
#include "base/limits.h"

typedef struct {
    bool is_whole;
    int64_t whole;
    double fractional;
} weight;

typedef struct {
    hf_profile *profile;
    hf_lines lines;
    hf_strings labels;
    hf_indexes label_frames;
} reader;

/* Removes a last word that is a weight, and the space before it. */
static bool take_weight(weight *out, hf_text *line)
{
    size_t start = line->length;
    while (start > 0 && !hf_is_space(line->data[start - 1]))
        start--;
    hf_text word = hf_text_drop(*line, start);
    out->is_whole = hf_parse_count(&out->whole, word);
    if (start == 0 ||
        (!out->is_whole && (!hf_text_to_double(&out->fractional, word) || out->fractional < 0)))
        return false;
    line->length = start - 1;
    return true;
}

/* A private method's name starts with "#" too. */
static bool is_comment_or_blank(hf_text line)
{
    weight ignored;
    return !line.length || hf_text_starts(line, "# ") ||
           (line.data[0] == '#' && !take_weight(&ignored, &line));
}

/* How many of the whole lines in `head` end in no, one and two weights. */
static void count_lines(size_t by_weights[3], hf_text head)
{
    hf_sink buffer = {0};
    head = hf_head_lines(&buffer, head);
    bool is_cut = head.length == HF_IMPORT_HEAD_BYTES;
    while (head.length) {
        hf_text line = hf_text_trim_end(hf_text_split(&head, '\n'));
        if (is_comment_or_blank(line) || (is_cut && !head.length))
            continue;
        weight ignored;
        size_t count = 0;
        while (count < 2 && take_weight(&ignored, &line))
            count++;
        by_weights[count]++;
    }
    hf_sink_free(&buffer);
}

bool hf_folded_sniff(hf_text head)
{
    size_t lines[3] = {0};
    count_lines(lines, head);
    if (hf_text_starts(head, "{\"") || hf_text_find(head, (hf_text){"", 1}) < 16)
        return false;
    if (lines[1] + lines[2] == 0) /* perhaps one very deep stack */
        return lines[0] == 0 && head.length >= HF_IMPORT_HEAD_BYTES && hf_text_contains(head, ";");
    return lines[1] + lines[2] >= lines[0];
}

/* Our own folded output puts "file:line" after a name. */
static hf_frame with_location(hf_frame frame)
{
    hf_text text = frame.name;
    uint32_t line = hf_take_line_number(&text);
    size_t space = hf_text_find_last(text, hf_text_of(" "));
    if (!line || space == HF_NOT_FOUND)
        return frame;
    hf_text file = hf_text_drop(text, space + 1);
    hf_text name = hf_text_take(text, space);
    name.length -= hf_text_ends(name, " -") ? 2 : 0; /* as rbspy has it */
    hf_frame_kind kind = hf_kind_of_source(file);
    return kind == HF_KIND_NATIVE_CODE ? frame : (hf_frame){name, file, line, .kind = kind};
}

static uint32_t frame_of(hf_profile *profile, hf_text label)
{
    hf_frame frame = {.name = label, .kind = HF_KIND_NATIVE_CODE};
    if (hf_text_ends(label, "_[k]"))
        frame.kind = HF_KIND_KERNEL_CODE;
    else if (hf_text_ends(label, "_[j]") || hf_text_ends(label, "_[i]"))
        frame.kind = HF_KIND_APP_CODE;
    frame.name.length -= frame.kind == HF_KIND_NATIVE_CODE ? 0 : strlen("_[k]");
    uint32_t jit = hf_intern_jit_symbol(profile, frame.name);
    return jit != HF_NONE ? jit : hf_profile_intern(profile, with_location(frame));
}

/* Rust's "[T; 4]" has a semicolon that separates nothing. */
static hf_text take_label(hf_text *stack)
{
    hf_text label = hf_text_split(stack, ';');
    for (hf_text part = label; hf_text_starts(*stack, " ") && hf_text_contains(part, "[");) {
        part = hf_text_split(stack, ';');
        label.length += 1 + part.length;
    }
    return label;
}

static uint32_t add_stack(reader *r, hf_text stack)
{
    uint32_t node = HF_ROOT;
    for (uint32_t depth = 0; stack.length;) {
        hf_text label = take_label(&stack);
        if (!label.length)
            continue;
        if (++depth > HF_MAX_FOLDED_DEPTH) {
            hf_lines_fail(&r->lines, HF_LIMIT, "a stack is deeper than the limit of %s frames",
                          hf_count_text(HF_MAX_FOLDED_DEPTH).text);
            break;
        }
        uint32_t known = hf_strings_intern(&r->labels, label);
        if (known == r->label_frames.count)
            HF_PUSH(&r->label_frames, frame_of(r->profile, label));
        node = hf_profile_child(r->profile, node, r->label_frames.items[known]);
    }
    return node;
}

static bool add_line(reader *r, hf_text line)
{
    weight weights[2];
    uint32_t count = r->profile->default_metric + 1;
    for (uint32_t i = count; i-- > 0;)
        if (!take_weight(&weights[i], &line))
            return false;
    uint32_t node = add_stack(r, hf_text_trim_end(line));
    for (uint32_t i = 0; i < count; i++) {
        if (weights[i].is_whole)
            hf_add_whole_amount(r->profile, i, node, weights[i].whole);
        else
            hf_add_amount(r->profile, i, node, weights[i].fractional);
    }
    return true;
}

hf_status hf_folded_read(hf_profile *profile, hf_source *in, const hf_import_options *options,
                         hf_error *err)
{
    /* A name may end in a number, so only two numbers on every line make a differential. */
    size_t by_weights[3] = {0};
    count_lines(by_weights, hf_source_peek(in, HF_IMPORT_HEAD_BYTES));
    bool is_differential = by_weights[2] && !by_weights[1];
    hf_unit unit = {"count", 0};
    if (is_differential)
        hf_profile_add_metric(profile, hf_text_of("before"), unit);
    profile->default_metric =
        hf_profile_add_metric(profile, hf_text_of(is_differential ? "after" : "weight"), unit);

    reader r = {.profile = profile, .lines = {.in = in, .options = options}};
    uint64_t stack_count = 0;
    bool has_callers = false;
    for (hf_text line; hf_lines_next(&r.lines, &line);) {
        line = hf_text_trim_end(line);
        if (is_comment_or_blank(line))
            continue;
        has_callers |= hf_text_contains(line, ";");
        if (add_line(&r, line))
            stack_count++;
        else
            hf_lines_reject(&r.lines);
    }
    hf_strings_clear(&r.labels);
    hf_free(r.label_frames.items);
    /* "command terminated with exit code 137" ends in a number too. */
    if (options->is_strict && stack_count &&
        (!has_callers || r.lines.rejected_count > stack_count / 4))
        hf_lines_fail(&r.lines, HF_MALFORMED,
                      "this looks like a log or an error message, not a snapshot or a profile\n"
                      "If its lines are folded stacks after all, add --input-format folded.");
    return hf_lines_finish(&r.lines, stack_count > 0,
                           "folded stacks, which are lines like \"a;b;c 12\"", err);
}
