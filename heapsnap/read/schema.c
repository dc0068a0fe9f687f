#include "heapsnap/read/schema.h"

#include "heapsnap/read/finish.h"

enum { MAX_FIELDS = 64, MAX_TYPES = 60000 };

static const struct {
    const char *key, *fields_key;
} arrays[HF_ARRAY_COUNT] = {
    [HF_NODES] = {"nodes", "node_fields"},
    [HF_EDGES] = {"edges", "edge_fields"},
    [HF_LOCATIONS] = {"locations", "location_fields"},
    [HF_TRACE_FUNCTIONS] = {"trace_function_infos", "trace_function_info_fields"},
    [HF_SAMPLES] = {"samples", "sample_fields"},
    [HF_TRACE_TREE] = {"trace_tree", "trace_node_fields"},
    [HF_SCOPES] = {"scopes", "scope_fields"},
    [HF_SCOPE_VARIABLES] = {"scope_context_vars", "scope_context_var_fields"},
    [HF_SCOPE_USES] = {"scope_uses", "scope_use_fields"},
};

/* "node_types" or "edge_types": an entry per column, of which only the type column's matters. */
typedef struct {
    hf_strings lists[MAX_FIELDS];
} type_lists;

const char *hf_array_key(hf_array_name array)
{
    return arrays[array].key;
}

uint32_t hf_schema_find(const hf_schema *schema, hf_array_name array, const char *field)
{
    for (uint32_t i = 0; i < hf_schema_width(schema, array); i++)
        if (hf_text_is(hf_strings_get(&schema->fields[array], i), field))
            return i;
    return HF_NONE;
}

uint32_t hf_schema_require(const hf_schema *schema, hf_array_name array, const char *field,
                           hf_json *json)
{
    uint32_t column = hf_schema_find(schema, array, field);
    if (column != HF_NONE)
        return column;
    hf_json_fail(json, "the header's \"%s\" has no \"%s\"", arrays[array].fields_key, field);
    return 0;
}

static void read_names(hf_strings *names, hf_json *json, uint32_t limit)
{
    hf_strings_clear(names);
    hf_json_enter_array(json);
    while (hf_json_item(json)) {
        if (hf_strings_count(names) == limit)
            hf_json_fail(json, "a list in the header has more than the limit of %u names", limit);
        hf_strings_append(names, hf_json_string(json));
    }
}

static void read_type_lists(type_lists *out, hf_json *json)
{
    hf_json_enter_array(json);
    for (size_t column = 0; hf_json_item(json); column++) {
        if (column < MAX_FIELDS && hf_json_peek(json) == HF_JSON_ARRAY)
            read_names(&out->lists[column], json, MAX_TYPES);
        else
            hf_json_skip(json);
    }
}

/* Numbers the types of one column after V8's, which `names` lists already. Clears the lists. */
static void number_types(hf_indexes *numbers, hf_strings *names, type_lists *types, uint32_t column)
{
    for (uint32_t i = 0; i < hf_strings_count(&types->lists[column]); i++)
        HF_PUSH(numbers, hf_strings_intern(names, hf_strings_get(&types->lists[column], i)));
    for (size_t i = 0; i < MAX_FIELDS; i++)
        hf_strings_clear(&types->lists[i]);
}

static void read_meta(hf_schema *schema, type_lists *node_types, type_lists *edge_types,
                      hf_json *json)
{
    hf_json_enter_object(json);
    for (hf_text key; hf_json_key(json, &key);) {
        size_t array = 0;
        while (array < HF_ARRAY_COUNT && !hf_text_is(key, arrays[array].fields_key))
            array++;
        if (array < HF_ARRAY_COUNT)
            read_names(&schema->fields[array], json, MAX_FIELDS);
        else if (hf_text_is(key, "node_types"))
            read_type_lists(node_types, json);
        else if (hf_text_is(key, "edge_types"))
            read_type_lists(edge_types, json);
        else
            hf_json_skip(json);
    }
}

/* A count is only a hint, so any value will do. */
static uint64_t read_hint(hf_json *json)
{
    uint64_t count = 0;
    if (hf_json_peek(json) != HF_JSON_NUMBER)
        hf_json_skip(json);
    else if (hf_text_to_u64(&count, hf_json_number_text(json), 10))
        return count;
    return 0;
}

static uint64_t read_amount(hf_json *json, const char *key)
{
    int64_t amount = hf_json_integer(json);
    if (amount < 0)
        hf_json_fail(json, "\"%s\" is negative", key);
    return (uint64_t)amount;
}

void hf_schema_read(hf_schema *schema, hf_graph *graph, hf_json *json)
{
    type_lists node_types = {0};
    type_lists edge_types = {0};
    hf_json_enter_object(json);
    for (hf_text key; hf_json_key(json, &key);) {
        if (hf_text_is(key, "meta"))
            read_meta(schema, &node_types, &edge_types, json);
        else if (hf_text_is(key, "node_count"))
            schema->node_count_hint = read_hint(json);
        else if (hf_text_is(key, "edge_count"))
            schema->edge_count_hint = read_hint(json);
        else if (hf_text_is(key, "root_index"))
            schema->root_index = read_amount(json, "root_index");
        else if (hf_text_is(key, HF_REDACTED_KEY))
            graph->has_redacted_keys = read_hint(json);
        else if (hf_text_is(key, HF_CAPTURE_KEY))
            graph->is_direct = hf_text_is(hf_json_string(json), "direct");
        else if (hf_text_is(key, HF_UNREACHED_KEY))
            graph->unreached_bytes = read_amount(json, HF_UNREACHED_KEY);
        else if (hf_text_is(key, HF_ROUND_KEY))
            graph->round = read_amount(json, HF_ROUND_KEY);
        else if (hf_text_is(key, "extra_native_bytes"))
            graph->extra_native_bytes = read_amount(json, "extra_native_bytes");
        else
            hf_json_skip(json);
    }
    hf_name_v8_types(graph);
    number_types(&schema->node_types, &graph->node_type_names, &node_types,
                 hf_schema_require(schema, HF_NODES, "type", json));
    /* Old V8 used types that its header left out, which DevTools calls "undefined". */
    while (schema->node_types.count && schema->node_types.count < HF_NODE_FOREIGN)
        HF_PUSH(&schema->node_types,
                hf_strings_intern(&graph->node_type_names, hf_text_of("undefined")));
    number_types(&schema->edge_types, &graph->edge_type_names, &edge_types,
                 hf_schema_require(schema, HF_EDGES, "type", json));
    if (hf_strings_count(&graph->edge_type_names) > HF_EDGE_TYPE_LIMIT)
        hf_json_fail(json, "the header has more than the limit of %d edge types unknown to V8",
                     HF_EDGE_TYPE_LIMIT - HF_EDGE_FOREIGN);
}

void hf_schema_clear(hf_schema *schema)
{
    for (size_t i = 0; i < HF_ARRAY_COUNT; i++)
        hf_strings_clear(&schema->fields[i]);
    hf_free(schema->node_types.items);
    hf_free(schema->edge_types.items);
}
