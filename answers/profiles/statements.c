#include "answers/profiles/statements.h"

#include "alloc/functions.h"
#include "js/allocations.h"
#include "sourcemap/files.h"

/* A longer list says little more than the function's name. */
enum { MOST_LINES = 3 };

void hf_statement_finder_clear(hf_statement_finder *finder)
{
    hf_js_index_clear(&finder->index);
    hf_outline_clear(&finder->outline);
    hf_free(finder->path);
    *finder = (hf_statement_finder){finder->profile, .metric = finder->metric};
}

/* The function's block, or HF_NONE if the file has none in its place. */
static uint32_t read_function(hf_statement_finder *finder, hf_frame function)
{
    if (!hf_is_users_code(function) || !function.line || !function.column)
        return HF_NONE;
    if (!finder->path || !hf_text_is(function.file, finder->path)) {
        hf_statement_finder_clear(finder);
        finder->path = hf_text_copy(function.file);
        hf_sink text = {0};
        if (hf_read_code_file(&text, finder->path) &&
            hf_outline_read(&finder->outline, hf_sink_contents(&text)))
            finder->index = hf_js_index_of(&finder->outline);
        hf_sink_free(&text);
    }
    if (!finder->index.outline)
        return HF_NONE;
    hf_position start = {function.line - 1, function.column - 1};
    uint32_t block = hf_block_at(&finder->outline, start);
    return block == HF_NONE && !hf_position_key(start) ? 0 : block;
}

/* The built-in or function of Node's in which the function allocated over half of its weight. */
static hf_text main_callee(const hf_statement_finder *finder, hf_frame function)
{
    const hf_profile *profile = finder->profile;
    /* Per node that counts as the function's: itself, or the frame that it called. */
    uint32_t *through = hf_new_indexes(profile->node_count);
    int64_t *weights = HF_NEW_ZEROED(int64_t, hf_profile_frame_count(profile));
    int64_t total = 0;
    uint32_t heaviest = profile->frame[HF_ROOT];
    for (uint32_t node = 1; node < profile->node_count; node++) {
        hf_frame frame = hf_profile_node_frame(profile, node);
        uint32_t parent = profile->parent[node];
        bool is_called = hf_is_users_code(hf_profile_node_frame(profile, parent));
        if (hf_frame_compare(frame, function) == 0)
            through[node] = profile->frame[node];
        else if (!hf_is_users_code(frame) && through[parent] != HF_NONE)
            through[node] = is_called ? profile->frame[node] : through[parent];
        if (through[node] == HF_NONE)
            continue;
        int64_t weight = profile->metrics.items[finder->metric].self[node];
        total += weight;
        weights[through[node]] += weight;
        heaviest = weights[through[node]] > weights[heaviest] ? through[node] : heaviest;
    }
    hf_frame callee = hf_profile_frame(profile, heaviest);
    bool is_main = weights[heaviest] > total / 2 && !hf_is_users_code(callee);
    hf_free(weights);
    hf_free(through);
    return is_main ? callee.name : hf_text_of("");
}

hf_indexes hf_find_statements(hf_statement_finder *finder, hf_frame function)
{
    hf_indexes lines = {0};
    uint32_t block = read_function(finder, function);
    if (block == HF_NONE)
        return lines;
    lines = hf_calling_lines(&finder->index, block, main_callee(finder, function));
    if (!lines.count)
        lines = hf_allocating_lines(&finder->index, block);
    lines.count = lines.count <= MOST_LINES ? lines.count : 0;
    return lines;
}

uint32_t hf_find_call(hf_statement_finder *finder, hf_frame function, const char *name)
{
    uint32_t block = read_function(finder, function);
    if (block == HF_NONE)
        return 0;
    hf_indexes lines = hf_calling_lines(&finder->index, block, hf_text_of(name));
    uint32_t line = lines.count == 1 ? lines.items[0] : 0;
    hf_free(lines.items);
    return line;
}
