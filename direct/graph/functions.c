/*
 * After its header, a ScopeInfo has the names of its variables, or one table of them if they are
 * many, and then a word of flags for each. That of a function goes on with the parts below.
 */
#include "direct/graph/functions.h"

#include "direct/graph/labels.h"
#include "js/code.h"
#include "sourcemap/files.h"

enum { TAIL_NAME = 0, TAIL_SLOT = 8, TAIL_INFERRED_NAME = 16 };

/* A script has these right after its name. */
enum { SCRIPT_LINE_OFFSET = 8, SCRIPT_COLUMN_OFFSET = 16 };

static uint64_t variable_count(const hf_layout *layout, hf_object scope)
{
    return hf_smi(hf_word_of(scope, layout->at.scope.local_count));
}

/* From Node 22, a module's scope has a count before the names. */
static uint64_t names_offset(const hf_layout *layout, hf_object scope)
{
    bool has_count =
        variable_count(layout, scope) && !hf_is_pointer(hf_word_of(scope, layout->at.scope.names));
    return layout->at.scope.names + (has_count ? (uint64_t)HF_WORD_BYTES : 0);
}

static uint64_t tail_offset(const hf_objects *objects, hf_object scope)
{
    const hf_layout *layout = objects->layout;
    uint64_t count = variable_count(layout, scope);
    uint64_t names = names_offset(layout, scope);
    bool has_table =
        count && hf_member(objects, scope, names).type == layout->type.name_to_index_table;
    return names + ((has_table ? 1 : count) + count) * HF_WORD_BYTES;
}

hf_object hf_declared_name(const hf_objects *objects, hf_object shared)
{
    hf_object name = hf_member(objects, shared, objects->layout->at.shared.name_or_scope);
    return name.type == objects->layout->type.scope_info
               ? hf_member(objects, name, tail_offset(objects, name) + TAIL_NAME)
               : name;
}

hf_object hf_debug_name(const hf_objects *objects, hf_object shared)
{
    const hf_layout *layout = objects->layout;
    hf_object name = hf_declared_name(objects, shared);
    if (hf_string_length(layout, name))
        return name;
    hf_object scope = hf_member(objects, shared, layout->at.shared.name_or_scope);
    if (scope.type == layout->type.scope_info)
        return hf_member(objects, scope, tail_offset(objects, scope) + TAIL_INFERRED_NAME);
    hf_object data = hf_member(objects, shared, layout->at.shared.data);
    return hf_type_is_in(layout->type.uncompiled_data, data.type)
               ? hf_member(objects, data, layout->at.uncompiled.inferred_name)
               : name;
}

/* Where a function starts in its script's source, in UTF-16 units. */
static uint32_t start_of(const hf_objects *objects, hf_object shared)
{
    const hf_layout *layout = objects->layout;
    hf_object scope = hf_member(objects, shared, layout->at.shared.name_or_scope);
    if (scope.type != layout->type.scope_info) {
        hf_object data = hf_member(objects, shared, layout->at.shared.data);
        return hf_type_is_in(layout->type.uncompiled_data, data.type)
                   ? hf_load32(data.bytes + layout->at.uncompiled.start)
                   : 0;
    }
    uint64_t offset = layout->at.scope.start;
    if (!offset) { /* the top level of a script has no inferred name */
        offset = tail_offset(objects, scope) + TAIL_INFERRED_NAME;
        offset += hf_is_pointer(hf_word_of(scope, offset)) ? HF_WORD_BYTES : 0;
    }
    return hf_smi(hf_word_of(scope, offset));
}

/* Empty if the source cannot be read, as that of Node's own modules cannot in a core. */
static hf_indexes find_line_starts(const hf_objects *objects, hf_object source)
{
    enum { LINE_SEPARATOR = 0x2028, PARAGRAPH_SEPARATOR = 0x2029 };
    uint16_t units[8192];
    hf_indexes starts = {0};
    uint16_t last = 0;
    for (size_t first = 0, count;
         (count = hf_read_string(units, objects, source, first, HF_COUNT(units))); first += count) {
        if (!first)
            HF_PUSH(&starts, 0);
        for (size_t i = 0; i < count; last = units[i++]) {
            uint16_t unit = units[i];
            if (unit > '\r' && unit != LINE_SEPARATOR && unit != PARAGRAPH_SEPARATOR)
                continue;
            starts.count -= unit == '\n' && last == '\r';
            if (unit == '\n' || unit >= '\r')
                HF_PUSH(&starts, (uint32_t)(first + i + 1));
        }
    }
    return starts;
}

/* Node keeps a long source outside the heap, where it is lost when the process ends. */
static hf_indexes find_line_starts_on_disk(const hf_objects *objects, hf_object script,
                                           uint32_t length)
{
    hf_sink text = {0};
    hf_write_string(&text, objects, hf_member(objects, script, objects->layout->at.script.name));
    char *path = hf_resolve_url(hf_text_of(""), hf_sink_contents(&text));
    hf_code code =
        hf_read_code_file(&text, path) ? hf_code_of(hf_sink_contents(&text)) : (hf_code){0};
    hf_indexes starts = {0};
    if (code.length == length) {
        starts = code.line_starts;
        code.line_starts = (hf_indexes){0};
    }
    hf_code_clear(&code);
    hf_free(path);
    hf_sink_free(&text);
    return starts;
}

static uint32_t index_of_script(hf_builder *builder, hf_object script)
{
    const hf_objects *objects = &builder->objects;
    uint64_t *index = hf_map_slot(&builder->scripts, hf_pointer_to(script));
    if (*index == HF_MAP_ABSENT) {
        *index = builder->graph->scripts.count;
        uint32_t id = hf_load32(script.bytes + objects->layout->at.script.id);
        HF_PUSH(&builder->graph->scripts,
                (hf_script){HF_NONE, hf_node_of(script), id & ~HF_ORIGINAL_SCRIPT});
        hf_object source = hf_member(objects, script, objects->layout->at.script.source);
        hf_indexes starts = find_line_starts(objects, source);
        uint32_t length = hf_string_length(objects->layout, source);
        HF_PUSH(&builder->line_starts, starts.count || !length
                                           ? starts
                                           : find_line_starts_on_disk(objects, script, length));
    }
    return (uint32_t)*index;
}

hf_location hf_locate_position(const hf_builder *builder, hf_object script, uint32_t index,
                               uint32_t position)
{
    hf_indexes starts = builder->line_starts.items[index];
    if (!starts.count)
        return (hf_location){index, 0, 0};
    size_t line = 0;
    for (size_t end = starts.count; end - line > 1;) {
        size_t middle = line + (end - line) / 2;
        if (starts.items[middle] <= position)
            line = middle;
        else
            end = middle;
    }
    uint64_t name = builder->objects.layout->at.script.name;
    uint32_t first_line = hf_smi(hf_word_of(script, name + SCRIPT_LINE_OFFSET));
    uint32_t first_column = line ? 0 : hf_smi(hf_word_of(script, name + SCRIPT_COLUMN_OFFSET));
    return (hf_location){index, (first_line + (uint32_t)line + 1) & INT32_MAX,
                         (first_column + position - starts.items[line] + 1) & INT32_MAX};
}

static uint32_t location_of(hf_builder *builder, hf_object shared)
{
    const hf_objects *objects = &builder->objects;
    hf_object script = hf_member(objects, shared, objects->layout->at.shared.script);
    if (script.type != objects->layout->type.script)
        return HF_NONE;
    uint32_t position = start_of(objects, shared);

    pthread_mutex_lock(&builder->lock);
    uint32_t index = index_of_script(builder, script);
    uint64_t *known = hf_map_slot(&builder->locations, hf_pair(index, position));
    if (*known == HF_MAP_ABSENT) {
        *known = builder->graph->locations.count;
        HF_PUSH(&builder->graph->locations, hf_locate_position(builder, script, index, position));
    }
    uint32_t location = (uint32_t)*known;
    pthread_mutex_unlock(&builder->lock);
    return location;
}

hf_naming hf_naming_of_shared(hf_builder_thread *thread, uint64_t word)
{
    word %= HF_ADDRESS_LIMIT;
    uint64_t known = hf_map_get(&thread->naming_of_shared, word);
    if (known != HF_MAP_ABSENT)
        return hf_unpack_naming(known);
    hf_object shared = hf_object_at(&thread->objects, word);
    hf_naming naming = {hf_string_label(thread, hf_declared_name(&thread->objects, shared)),
                        location_of(thread->shared, shared)};
    hf_map_put(&thread->naming_of_shared, word, hf_pack_naming(naming));
    return naming;
}

static void name_variable(hf_builder_thread *thread, size_t list, uint64_t index, hf_object name)
{
    if (index < thread->variables.items[list] && hf_is_string(thread->layout, name))
        thread->variables.items[list + 1 + index] = hf_string_label(thread, name);
}

static size_t list_variables(hf_builder_thread *thread, hf_object scope, uint64_t words)
{
    const hf_objects *objects = &thread->objects;
    const hf_layout *layout = thread->layout;
    size_t list = thread->variables.count;
    HF_PUSH(&thread->variables, (uint32_t)words);
    for (uint64_t i = 0; i < words; i++)
        HF_PUSH(&thread->variables, HF_NONE);

    uint64_t first = hf_bit_field_get(layout->at.scope.has_extension,
                                      hf_load32(scope.bytes + layout->at.scope.flags));
    uint64_t names = names_offset(layout, scope);
    uint64_t count = HF_MIN(variable_count(layout, scope), words);
    hf_object table = hf_member(objects, scope, names);
    if (count && table.type == layout->type.name_to_index_table) {
        uint64_t end = hf_object_bytes(objects, table);
        for (uint64_t at = hf_first_weak_entry(layout); at < end; at += HF_WEAK_ENTRY_BYTES)
            name_variable(thread, list, first + hf_smi(hf_word_of(table, at + HF_WORD_BYTES)),
                          hf_member(objects, table, at));
    } else {
        for (uint64_t i = 0; i < count; i++)
            name_variable(thread, list, first + i,
                          hf_member(objects, scope, names + i * HF_WORD_BYTES));
    }

    /* A named function expression may keep itself after its variables. */
    uint64_t tail = tail_offset(objects, scope);
    if (hf_smi(hf_word_of(scope, tail + TAIL_SLOT)) == HF_CONTEXT_HEADER_WORDS + first + count)
        name_variable(thread, list, first + count, hf_member(objects, scope, tail + TAIL_NAME));
    return list;
}

hf_variables hf_variables_of(hf_builder_thread *thread, uint64_t word, uint64_t words)
{
    word %= HF_ADDRESS_LIMIT;
    uint64_t list = hf_map_get(&thread->variables_of_scope, word);
    if (list == HF_MAP_ABSENT) {
        hf_object scope = hf_object_at(&thread->objects, word);
        if (scope.type != thread->layout->type.scope_info || words < HF_CONTEXT_HEADER_WORDS)
            return (hf_variables){NULL, 0};
        list = list_variables(thread, scope, words - HF_CONTEXT_HEADER_WORDS);
        hf_map_put(&thread->variables_of_scope, word, list);
    }
    return (hf_variables){thread->variables.items + list + 1, thread->variables.items[list]};
}
