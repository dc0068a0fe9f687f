/* The output of Valgrind's Callgrind and Cachegrind, and of the profilers that imitate it. */
#include "alloc/import/call_graph.h"
#include "alloc/import/formats.h"
#include "alloc/import/lines.h"
#include "alloc/import/names.h"

enum { MOST_EVENTS = 64 };
typedef enum { OBJECTS, FILES, FUNCTIONS, TABLE_COUNT } table;

/* Indexes into `names`. Its bytes are a function's key. */
typedef struct {
    uint32_t object, file, name;
} identity;

typedef HF_ARRAY(int64_t) costs;

typedef struct {
    hf_profile *profile;
    hf_lines lines;
    hf_strings names;
    hf_map ids[TABLE_COUNT];

    hf_indexes events; /* the metric of each cost column */
    size_t position_count;
    bool from_callgrind;
    int64_t counted, promised; /* of the first event, in all parts */

    identity current, callee; /* the callee's fields are HF_NONE until they are given */
    uint32_t inlined_file, function, call;
    bool has_function_file;

    hf_strings functions;
    hf_indexes frames;
    hf_map call_indexes;
    HF_ARRAY(hf_call) calls;
    costs self[MOST_EVENTS], inclusive[MOST_EVENTS];
} reader;

static const identity no_callee = {HF_NONE, HF_NONE, HF_NONE};

bool hf_callgrind_sniff(hf_text head)
{
    return hf_head_has_line(head, "# callgrind format") ||
           hf_head_has_line(head, "creator: callgrind") ||
           (hf_head_has_line(head, "events: ") && hf_text_contains(head, "\nfn="));
}

/* "(7) name" defines an id, and "(7)" uses it. */
static uint32_t read_name(reader *r, table kind, hf_text text)
{
    hf_text rest = text;
    uint64_t id = 0;
    if (!hf_text_consume(&rest, "(") || !hf_text_to_u64(&id, hf_text_split(&rest, ')'), 10) ||
        id == HF_MAP_ABSENT)
        return hf_strings_intern(&r->names, text);
    rest = hf_text_trim(rest);
    if (rest.length)
        hf_map_put(&r->ids[kind], id, hf_strings_intern(&r->names, rest));
    uint32_t name = hf_map_index(&r->ids[kind], id);
    return name == HF_NONE ? hf_strings_intern(&r->names, text) : name;
}

/* Callgrind appends "'2" to a function that is re-entered, and "'caller" on request. */
static hf_text without_context(hf_text name)
{
    for (size_t i = 1; i < name.length; i++)
        if (name.data[i] == '\'' && !hf_is_one_of(name.data[i - 1], " <&("))
            return hf_text_take(name, i);
    return name;
}

static uint32_t function_of(reader *r, identity key)
{
    uint32_t function = hf_strings_intern(&r->functions, (hf_text){(const char *)&key, sizeof key});
    if (function < r->frames.count)
        return function;
    hf_text name = hf_strings_get(&r->names, key.name);
    hf_text file = hf_strings_get(&r->names, key.file);
    if (!file.length || hf_text_is(file, "???"))
        file = hf_strings_get(&r->names, key.object);
    hf_frame frame = {.name = r->from_callgrind ? without_context(name) : name,
                      .file = hf_text_is(file, "???") ? (hf_text){0} : file,
                      .kind = hf_kind_of_source(file)};
    frame.name = frame.name.length ? frame.name : hf_text_of("???");
    HF_PUSH(&r->frames, hf_profile_intern(r->profile, frame));
    return function;
}

static uint32_t current_function(reader *r)
{
    if (r->function == HF_NONE)
        r->function = function_of(r, r->current);
    return r->function;
}

static void begin_call(reader *r)
{
    identity callee = r->callee;
    callee.object = callee.object == HF_NONE ? r->current.object : callee.object;
    callee.file = callee.file == HF_NONE ? r->inlined_file : callee.file;
    callee.name = callee.name == HF_NONE ? 0 : callee.name;
    hf_call call = {.caller = current_function(r)};
    call.callee = function_of(r, callee);
    uint64_t *index = hf_map_slot(&r->call_indexes, hf_pair(call.caller, call.callee));
    if (*index == HF_MAP_ABSENT) {
        *index = r->calls.count;
        HF_PUSH(&r->calls, call);
    }
    r->call = (uint32_t)*index;
    r->callee = (identity){HF_NONE, HF_NONE, callee.name};
}

static void begin_function(reader *r, uint32_t name)
{
    /* Some Python profilers write fi= where fl= belongs. */
    if (!r->has_function_file)
        r->current.file = r->inlined_file;
    r->inlined_file = r->current.file;
    r->current.name = name;
    r->function = r->call = HF_NONE;
    r->callee = no_callee;
}

static bool read_assignment(reader *r, hf_text key, hf_text value)
{
    if (hf_text_is(key, "fn")) {
        begin_function(r, read_name(r, FUNCTIONS, value));
    } else if (hf_text_is(key, "fl")) {
        r->current.file = r->inlined_file = read_name(r, FILES, value);
        r->has_function_file = true;
    } else if (hf_text_is(key, "fi") || hf_text_is(key, "fe")) {
        r->inlined_file = read_name(r, FILES, value);
    } else if (hf_text_is(key, "ob")) {
        r->current.object = read_name(r, OBJECTS, value);
    } else if (hf_text_is(key, "cfn")) {
        r->callee.name = read_name(r, FUNCTIONS, value);
    } else if (hf_text_is(key, "cfi") || hf_text_is(key, "cfl")) {
        r->callee.file = value.length ? read_name(r, FILES, value) : HF_NONE;
    } else if (hf_text_is(key, "cob")) {
        r->callee.object = read_name(r, OBJECTS, value);
    } else if (hf_text_is(key, "calls")) {
        begin_call(r);
    } else if (hf_text_is(key, "jfi") || hf_text_is(key, "jfn")) {
        (void)read_name(r, hf_text_is(key, "jfi") ? FILES : FUNCTIONS, value);
    } else {
        return hf_text_is(key, "jump") || hf_text_is(key, "jcnd");
    }
    return true;
}

static bool parse_cost(int64_t *out, hf_text word)
{
    uint64_t cost = 0;
    bool is_hex = hf_text_consume(&word, "0x");
    *out = 0;
    if (hf_text_is(word, ".")) /* Cachegrind's zero */
        return true;
    if (!hf_text_to_u64(&cost, word, is_hex ? 16 : 10) || cost > INT64_MAX)
        return false;
    *out = (int64_t)cost;
    return true;
}

static void extend(costs *column, size_t count)
{
    while (column->count < count)
        HF_PUSH(column, 0);
}

static void add_to(reader *r, int64_t *sum, int64_t cost)
{
    if (cost > INT64_MAX - *sum)
        r->profile->overflowed = true;
    else
        *sum += cost;
}

/* Positions are skipped, since a frame is a whole function. */
static bool read_costs(reader *r, hf_text line)
{
    uint32_t call = r->call;
    r->call = HF_NONE;
    int64_t values[MOST_EVENTS];
    size_t count = 0;
    for (size_t i = 0; i < r->position_count; i++)
        (void)hf_take_word(&line);
    for (hf_text word; (word = hf_take_word(&line)).length; count++)
        if (count == r->events.count || !parse_cost(&values[count], word))
            return false;
    uint32_t row = call == HF_NONE ? current_function(r) : call;
    for (size_t i = 0; i < count; i++) {
        costs *column = &(call == HF_NONE ? r->self : r->inclusive)[r->events.items[i]];
        extend(column, (size_t)row + 1);
        add_to(r, &column->items[row], values[i]);
    }
    if (count && call == HF_NONE)
        add_to(r, &r->counted, values[0]);
    return true;
}

static void read_events(reader *r, hf_text names)
{
    r->events.count = 0;
    for (hf_text name; (name = hf_take_word(&names)).length;) {
        hf_unit unit =
            hf_text_is(name, "Ir") ? (hf_unit){"instructions", 0} : (hf_unit){"count", 0};
        uint32_t metric = hf_profile_add_metric(r->profile, name, unit);
        if (metric >= MOST_EVENTS || r->events.count == MOST_EVENTS) {
            hf_lines_fail(&r->lines, HF_LIMIT, "there are more than %d events", MOST_EVENTS);
            return;
        }
        HF_PUSH(&r->events, metric);
    }
}

static void read_header(reader *r, hf_text key, hf_text value)
{
    int64_t total = 0;
    if (hf_text_is(key, "events")) {
        read_events(r, value);
    } else if (hf_text_is(key, "positions")) {
        for (r->position_count = 0; hf_take_word(&value).length && r->position_count < 8;)
            r->position_count++;
    } else if (hf_text_is(key, "creator")) {
        r->from_callgrind = hf_text_starts(value, "callgrind");
    } else if (hf_text_is(key, "totals") && parse_cost(&total, hf_take_word(&value))) {
        r->promised = HF_MAX(r->promised, 0);
        add_to(r, &r->promised, total);
    }
}

static bool read_line(reader *r, hf_text line)
{
    if (!line.length || line.data[0] == '#')
        return true;
    if (hf_is_digit(line.data[0]) || line.data[0] == '+' || line.data[0] == '-' ||
        line.data[0] == '*')
        return read_costs(r, line);
    size_t length = 0;
    while (length < line.length && line.data[length] >= 'a' && line.data[length] <= 'z')
        length++;
    hf_text key = hf_text_take(line, length);
    hf_text rest = hf_text_drop(line, length);
    if (hf_text_consume(&rest, "="))
        return read_assignment(r, key, hf_text_trim(rest));
    if (!hf_text_consume(&rest, ":"))
        return false;
    read_header(r, key, hf_text_trim(rest));
    return true;
}

static void add_stacks(reader *r)
{
    for (uint32_t metric = 0; metric < r->profile->metrics.count; metric++) {
        extend(&r->self[metric], r->frames.count);
        extend(&r->inclusive[metric], r->calls.count);
        hf_call_graph graph = {
            r->frames.items, r->self[metric].items,      (uint32_t)r->frames.count,
            r->calls.items,  r->inclusive[metric].items, (uint32_t)r->calls.count};
        hf_add_call_graph(r->profile, metric, &graph);
    }
    r->profile->caveat = r->calls.count
                             ? "Stacks are estimated from a call graph. Self costs are exact."
                             : "The file records no calls, so each function stands alone.";
    if (r->promised >= 0 && r->promised != r->counted)
        hf_import_warn(r->lines.options, "the costs add up to %s, but the file's totals say %s",
                       hf_count_text(r->counted).text, hf_count_text(r->promised).text);
    else if (r->promised < 0 && r->from_callgrind)
        hf_import_warn(r->lines.options, "the totals line is missing: the file may be truncated");
}

hf_status hf_callgrind_read(hf_profile *profile, hf_source *in, const hf_import_options *options,
                            hf_error *err)
{
    reader r = {.profile = profile,
                .lines = {.in = in, .options = options},
                .position_count = 1,
                .promised = -1};
    begin_function(&r, hf_strings_intern(&r.names, hf_text_of("")));
    for (hf_text line; hf_lines_next(&r.lines, &line);)
        if (!read_line(&r, hf_text_trim(line)))
            hf_lines_reject(&r.lines);
    hf_status status = hf_lines_finish(&r.lines, profile->metrics.count && r.frames.count,
                                       "functions with costs", err);
    if (status == HF_OK)
        add_stacks(&r);

    for (size_t i = 0; i < MOST_EVENTS; i++) {
        hf_free(r.self[i].items);
        hf_free(r.inclusive[i].items);
    }
    for (size_t i = 0; i < TABLE_COUNT; i++)
        hf_map_clear(&r.ids[i]);
    hf_map_clear(&r.call_indexes);
    hf_strings_clear(&r.functions);
    hf_strings_clear(&r.names);
    hf_free(r.calls.items);
    hf_free(r.frames.items);
    hf_free(r.events.items);
    return status;
}
