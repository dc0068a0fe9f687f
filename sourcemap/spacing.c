/*
 * Names functions when the generated text is not to be had. The mappings still tell where its
 * tokens start, and V8's name how long one of them is, which fits few shapes of minified code.
 */
#include "sourcemap/script.h"

enum { KEYWORD_TEXT = 32 };

static hf_position moved(hf_position position, int64_t columns)
{
    return (hf_position){position.line, (uint32_t)(position.column + columns)};
}

/* The name of a token of this length that ends `gap` before the position, with none between. */
static hf_text name_before(const hf_mapped_script *script, hf_position position, size_t length,
                           size_t gap)
{
    if (position.column < length + gap)
        return (hf_text){0};
    hf_position start = moved(position, -(int64_t)(length + gap));
    const hf_mapping *nearest =
        hf_mapping_covering(&script->map, moved(position, -(int64_t)gap - 1));
    return nearest && nearest->generated.column == start.column ? hf_name_at(script, start)
                                                                : (hf_text){0};
}

static bool starts_with_word(hf_mapped_script *script, const hf_mapping *mapping, const char *words)
{
    hf_text text = hf_text_take(hf_original_text(script, mapping), KEYWORD_TEXT);
    return hf_is_listed(hf_leading_word(text), words);
}

/* `name=class`, or else `class name` if `extends` or a brace follows it. */
static hf_text name_of_class(const hf_mapped_script *script, hf_position keyword, size_t length)
{
    hf_text assigned = name_before(script, keyword, length, 1);
    if (assigned.length)
        return assigned;
    hf_position name = moved(keyword, sizeof "class");
    const hf_mapping *last = hf_mapping_covering(&script->map, moved(name, (int64_t)length - 1));
    return last && last->generated.column == name.column ? hf_name_at(script, name) : (hf_text){0};
}

static void find_classes(hf_mapped_script *script)
{
    script->knows_classes = true;
    for (uint32_t i = 0; i < script->map.mappings.count; i++)
        if (starts_with_word(script, &script->map.mappings.items[i], " class "))
            HF_PUSH(&script->class_starts, i);
}

/* How far a mapping's original line is indented. */
static size_t indentation(hf_mapped_script *script, hf_mapping mapping)
{
    enum { DEEPEST = 256 };
    mapping.original.column = 0;
    hf_text line = hf_text_take(hf_original_text(script, &mapping), DEEPEST);
    size_t count = 0;
    while (count < line.length && (line.data[count] == ' ' || line.data[count] == '\t'))
        count++;
    return count;
}

/* The class before a constructor, unless that is indented as one inside an earlier member is. */
static const hf_mapping *class_of_constructor(hf_mapped_script *script, const hf_mapping *member)
{
    if (!script->knows_classes)
        find_classes(script);
    const hf_mapping *all = script->map.mappings.items;
    size_t before = 0;
    for (size_t high = script->class_starts.count; before < high;) {
        size_t middle = before + (high - before) / 2;
        if (&all[script->class_starts.items[middle]] < member)
            before = middle + 1;
        else
            high = middle;
    }
    const hf_mapping *found = before ? &all[script->class_starts.items[before - 1]] : NULL;
    if (!found || found->source != member->source)
        return NULL;
    bool is_first = member->generated.column - found->generated.column == strlen("class{");
    return is_first || indentation(script, *found) < indentation(script, *member) ? found : NULL;
}

hf_text hf_name_by_spacing(hf_mapped_script *script, hf_position position, hf_text name)
{
    const hf_mapping *head = hf_mapping_covering(&script->map, position);
    if (!head || !name.length || hf_leading_word(name).length != name.length ||
        !hf_strings_count(&script->map.names))
        return (hf_text){0};
    uint32_t distance = position.column - head->generated.column;
    if (distance == strlen("constructor") && starts_with_word(script, head, " constructor ")) {
        const hf_mapping *owner = class_of_constructor(script, head);
        return owner ? name_of_class(script, owner->generated, name.length) : (hf_text){0};
    }
    if (distance == 0 && starts_with_word(script, head, " class "))
        return name_of_class(script, position, name.length);
    hf_text own = name_before(script, position, name.length, 0); /* function name( */
    if (own.length)
        return own;
    /* name=() or name=function() */
    bool is_expression =
        distance == 0 || (head->name == HF_NONE && distance >= strlen("function") &&
                          starts_with_word(script, head, " function async "));
    return is_expression ? name_before(script, head->generated, name.length, 1) : (hf_text){0};
}
