#include "answers/pictures/source_lines.h"

#include "base/path.h"
#include "base/sink.h"
#include "base/source.h"
#include "js/functions.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MAX_LINE_BYTES = 160, MOST_BLOCK_LINES = 30, HEAD_LINES = 4, MOST_USES = 8 };

static bool is_named_as_source(const char *path)
{
    static const char *const endings[] = {
        ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".vue", ".svelte", ".c",
        ".h",  ".cc",  ".cpp", ".hpp", ".rs", ".go",  ".py",  ".rb",  ".jl",  ".java",
    };
    for (size_t i = 0; i < HF_COUNT(endings); i++)
        if (hf_text_ends(hf_text_of(path), endings[i]))
            return true;
    return false;
}

/* Links are followed first, so that one cannot pass another kind of file off as source. */
static int open_source(bool *is_too_large, const char *path)
{
    char *real = hf_path_is_safe_to_open(path) ? realpath(path, NULL) : NULL;
    struct stat info;
    bool is_source =
        real && is_named_as_source(real) && stat(real, &info) == 0 && S_ISREG(info.st_mode);
    *is_too_large = is_source && info.st_size > HF_MAX_SOURCE_BYTES;
    int descriptor = is_source && !*is_too_large
                         ? open(real, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC)
                         : -1;
    free(real);
    return descriptor;
}

hf_source_file hf_source_file_read(const char *path)
{
    hf_source_file file = {0};
    int descriptor = open_source(&file.is_too_large, path);
    if (descriptor < 0)
        return file;
    hf_source *in = hf_source_from_descriptor(descriptor);
    hf_sink whole = {0};
    for (hf_text line; hf_source_offset(in) < HF_MAX_SOURCE_BYTES && hf_source_line(in, &line);) {
        hf_strings_append(&file.lines, hf_text_clip(line, MAX_LINE_BYTES));
        hf_sink_write(&whole, line);
        hf_sink_putc(&whole, '\n');
    }
    hf_source_close(in);
    /* JavaScript ends a line at more characters, such as a lone CR, and would then count otherwise.
     */
    if (hf_outline_read(&file.outline, hf_sink_contents(&whole)) &&
        file.outline.code.line_starts.count != hf_strings_count(&file.lines) + 1)
        hf_outline_clear(&file.outline);
    hf_sink_free(&whole);
    return file;
}

void hf_source_file_clear(hf_source_file *file)
{
    hf_strings_clear(&file->lines);
    hf_js_index_clear(&file->index);
    hf_outline_clear(&file->outline);
    *file = (hf_source_file){0};
}

hf_indexes hf_lines_around(const hf_source_file *file, uint32_t line, uint32_t before,
                           uint32_t after)
{
    hf_indexes lines = {0};
    uint32_t count = hf_strings_count(&file->lines);
    for (uint32_t at = line > before ? line - before : 1;
         line <= count && at <= HF_MIN(line + after, count); at++)
        HF_PUSH(&lines, at);
    return lines;
}

static uint32_t line_of(const hf_outline *outline, uint32_t token)
{
    return hf_token_position(outline, token).line + 1;
}

/* Adds the token's line if it comes after the others. */
static void add_line_of(hf_indexes *lines, const hf_outline *outline, uint32_t token)
{
    if (!lines->count || line_of(outline, token) > HF_LAST(lines))
        HF_PUSH(lines, line_of(outline, token));
}

hf_indexes hf_lines_of_block(const hf_source_file *file, uint32_t line, const hf_strings *names)
{
    const hf_outline *outline = &file->outline;
    uint32_t number = hf_block_on_line(outline, line - 1);
    if (number == HF_NONE)
        return hf_lines_around(file, line, 3, 6);
    uint32_t length = hf_extent_of_block(outline, number).last.line + 1 - line;
    if (length <= MOST_BLOCK_LINES)
        return hf_lines_around(file, line, 1, length);

    hf_indexes lines = hf_lines_around(file, line, 1, HEAD_LINES);
    size_t head_count = lines.count;
    hf_indexes words = {0};
    hf_find_telling_words(&words, outline, number, names);
    for (size_t i = 0; i < words.count && lines.count < MOST_BLOCK_LINES; i++)
        add_line_of(&lines, outline, words.items[i]);
    hf_free(words.items);
    if (lines.count > head_count)
        return lines;
    hf_free(lines.items);
    return hf_lines_around(file, line, 1, MOST_BLOCK_LINES);
}

hf_indexes hf_lines_of_variable(uint32_t *declared, hf_source_file *file,
                                hf_variable_query variable)
{
    const hf_outline *outline = &file->outline;
    hf_indexes lines = {0};
    uint32_t number = variable.block_line ? hf_block_on_line(outline, variable.block_line - 1) : 0;
    if (number == HF_NONE || !outline->tokens.count)
        return lines;
    if (!file->index.outline)
        file->index = hf_js_index_of(outline);
    const hf_bindings *bindings = &file->index.bindings;
    uint32_t start = outline->blocks.items[number].start;
    uint32_t scope = variable.is_captured ? hf_scope_outside(bindings, outline, start)
                                          : bindings->scope_of[start];
    const hf_binding *binding = hf_binding_seen_from(bindings, number ? scope : 0, variable.name);
    if (!binding)
        return lines;
    *declared = line_of(outline, binding->token);
    HF_PUSH(&lines, *declared);
    hf_indexes uses = {0};
    hf_find_references(&uses, &file->index, binding->token);
    for (size_t i = 0; i < uses.count && lines.count <= MOST_USES; i++)
        add_line_of(&lines, outline, uses.items[i]);
    hf_free(uses.items);
    return lines;
}
