/*
 * Learns what V8's snapshot calls each type of object and each of its words, and which words are
 * weak or ignored. A word that equals the target of an edge votes for that edge's type and name.
 */
#include "direct/learn/lesson.h"
#include "direct/learn/poll.h"

/* A native context has about 300 fields. Longer objects are arrays, whose words are all alike. */
enum { MOST_FIELDS = 512 };

/* A field gives its target a name if this share of its targets have that name. */
enum { TAG_PERCENT = 60 };

/* A kind of JavaScript object, such as a generator, has a name if nearly all of many share it. */
enum { CLASS_PERCENT = 90, FEWEST_OF_CLASS = 10 };

typedef enum {
    /* About a type. */
    LABEL,
    HIDDEN_LABEL,
    BLANK_LABEL,
    NODE_TYPE,
    ITEM_EDGE,
    FIRST_ITEM,
    /* About one of its words, and then about that word when it leads to one type. */
    EDGE,
    STRONG_EDGE,
    EDGE_TO_TYPE,
    TAG,
} topic;

typedef struct {
    uint16_t topic, type, word, target_type;
} question;

/* A node's or an edge's type, above its name in the snapshot's strings. */
typedef uint32_t label;
enum { NO_NAME = HF_MAX_NODES };

typedef struct {
    hf_lesson *lesson;
    hf_layout *layout;
    hf_sample *sample;
    hf_poll poll;
    hf_strings names;
    uint16_t function_context; /* the commonest type of context */
    uint32_t *edge_to;         /* by target: the edge to it from the object at hand */
    uint32_t *pointers;        /* by target: how many of that object's words lead to it */
} election;

static label label_of(uint32_t type, uint32_t name)
{
    return type << HF_NODE_BITS | name;
}

static uint8_t type_in(label l)
{
    return (uint8_t)(l >> HF_NODE_BITS);
}

/* The type that stands for all those that have this word in common. They pool their votes. */
static uint16_t kin_of(const election *e, uint16_t type, uint16_t word)
{
    const hf_instance_types *types = &e->layout->type;
    if (type > types->proxy && word * HF_WORD_BYTES <= e->layout->at.object.elements)
        return types->object;
    if (hf_type_is_in(types->functions, type))
        return types->functions.first;
    if (hf_type_is_in(types->contexts, type) && type != types->native_context)
        return e->function_context;
    return type;
}

static uint64_t key_of(const election *e, question q)
{
    if (q.topic >= EDGE)
        q.type = kin_of(e, q.type, q.word);
    uint64_t key;
    memcpy(&key, &q, sizeof key);
    return key;
}

static void vote(election *e, question q, uint32_t choice)
{
    hf_poll_vote(&e->poll, key_of(e, q), choice);
}

static const hf_poll_result *result_of(const election *e, question q)
{
    return hf_poll_result_of(&e->poll, key_of(e, q));
}

static uint32_t choice_or(const election *e, question q, uint32_t otherwise)
{
    const hf_poll_result *result = result_of(e, q);
    return result ? result->choice : otherwise;
}

static bool has_share(const hf_poll_result *result, uint64_t percent)
{
    return result && result->votes * UINT64_C(100) >= result->all_votes * percent;
}

/* Whether the reader names such an object by what it holds, as it does strings and functions. */
static bool has_own_name(const hf_instance_types *types, uint16_t type)
{
    return type <= types->symbol || type >= types->proxy || type == types->script ||
           type == types->shared_info;
}

static label label_of_node(const hf_graph *graph, uint32_t node)
{
    uint32_t type = graph->type[node] < HF_NODE_FOREIGN ? graph->type[node] : HF_NODE_HIDDEN;
    return label_of(type, hf_node_text(graph, node).length ? graph->name[node] : NO_NAME);
}

static void vote_on_label(election *e, uint32_t node)
{
    uint16_t type = e->sample->objects[node].type;
    label l = label_of_node(e->sample->graph, node);
    vote(e, (question){LABEL, type, 0, 0}, l);
    vote(e, (question){NODE_TYPE, type, 0, 0}, type_in(l));
    if ((l & NO_NAME) == NO_NAME)
        vote(e, (question){BLANK_LABEL, type, 0, 0}, l);
    if (type_in(l) == HF_NODE_HIDDEN && type != e->layout->type.map)
        vote(e, (question){HIDDEN_LABEL, type, 0, 0}, l);
}

/* `edge` is HF_NONE for a word that the snapshot has no edge for. */
static void vote_on_word(election *e, uint32_t node, uint16_t word, uint32_t target, uint32_t edge)
{
    const hf_graph *graph = e->sample->graph;
    const hf_sample_object *object = &e->sample->objects[node];
    uint16_t type = object->type;
    uint16_t target_type = e->sample->objects[target].type;
    uint32_t edge_type = edge == HF_NONE ? HF_EDGE_IGNORED : hf_edge_type_of(graph, edge);
    uint32_t name = edge == HF_NONE ? NO_NAME : graph->edge_name[edge];
    uint64_t number = name;
    /* Such a pointer says by itself that it is weak. Others in the same field may be strong. */
    bool is_weak_pointer =
        hf_sample_word(e->sample, object->address + word * (uint64_t)HF_WORD_BYTES) & 2;
    if (edge != HF_NONE && (hf_edge_has_index(graph, edge) ||
                            hf_text_to_u64(&number, hf_edge_text(graph, edge), 10))) {
        name = NO_NAME;
        if (edge_type == HF_EDGE_INTERNAL && number <= word)
            vote(e, (question){FIRST_ITEM, type, 0, 0}, (uint32_t)(word - number));
        if (is_weak_pointer)
            return;
        if (object->size_varies)
            vote(e, (question){ITEM_EDGE, type, 0, 0}, edge_type);
        if (object->size_varies && edge_type == HF_EDGE_INTERNAL)
            return;
    }
    if (is_weak_pointer)
        edge_type = name == NO_NAME ? HF_EDGE_HIDDEN : HF_EDGE_INTERNAL;
    if (edge_type != HF_EDGE_WEAK && edge_type != HF_EDGE_IGNORED)
        vote(e, (question){STRONG_EDGE, type, word, 0}, label_of(edge_type, name));
    vote(e, (question){EDGE, type, word, 0}, label_of(edge_type, name));
    vote(e, (question){EDGE_TO_TYPE, type, word, target_type}, label_of(edge_type, name));
    if (!has_own_name(&e->layout->type, target_type) && target_type != e->layout->type.map)
        vote(e, (question){TAG, type, word, target_type}, label_of_node(graph, target));
}

/* Of several edges to one target, that of a field is internal or weak. */
static void note_edges(election *e, uint32_t node)
{
    const hf_graph *graph = e->sample->graph;
    HF_FOR_EDGES (edge, graph, node) {
        hf_edge_type type = hf_edge_type_of(graph, edge);
        uint32_t *noted = &e->edge_to[hf_edge_to(graph, edge)];
        hf_edge_type before = *noted == HF_NONE ? HF_EDGE_FOREIGN : hf_edge_type_of(graph, *noted);
        bool is_of_field = type == HF_EDGE_INTERNAL || type == HF_EDGE_WEAK;
        bool is_settled =
            before == HF_EDGE_INTERNAL || before == HF_EDGE_WEAK || before == HF_EDGE_VARIABLE;
        if (type == HF_EDGE_VARIABLE ||
            (type <= HF_EDGE_WEAK && (*noted == HF_NONE || (is_of_field && !is_settled))))
            *noted = edge;
    }
}

static void vote_on_words(election *e, uint32_t node)
{
    hf_sample *sample = e->sample;
    const hf_graph *graph = sample->graph;
    const hf_sample_object *object = &sample->objects[node];
    uint64_t words = object->bytes / HF_WORD_BYTES;
    uint64_t fields = words;
    if (object->is_read_only || words > MOST_FIELDS)
        return;
    bool is_js_object = object->type > e->layout->type.proxy;
    if (is_js_object) {
        uint64_t map = hf_sample_word(sample, object->address) - 1;
        fields = hf_sample_number(sample, map + e->layout->at.map.first_property, 1);
    }

    uint32_t targets[MOST_FIELDS];
    for (uint64_t i = 0; i < words; i++)
        if ((targets[i] = hf_sample_field(sample, node, i * HF_WORD_BYTES)) != HF_NONE)
            e->pointers[targets[i]]++;
    note_edges(e, node);
    for (uint16_t i = 1; i < words && i < fields; i++) {
        /* Of two words with one target, either could be the edge, but for a typed array's
         * elements. */
        bool is_elements = is_js_object && i * HF_WORD_BYTES == e->layout->at.object.elements;
        if (targets[i] == HF_NONE || (e->pointers[targets[i]] > 1 && !is_elements))
            continue;
        /* The snapshot leaves out most edges to read-only objects, and the reader names
         * variables. */
        uint32_t edge = e->edge_to[targets[i]];
        if (edge == HF_NONE ? !sample->objects[targets[i]].is_read_only
                            : hf_edge_type_of(graph, edge) != HF_EDGE_VARIABLE)
            vote_on_word(e, node, i, targets[i], edge);
    }
    for (uint64_t i = 0; i < words; i++)
        if (targets[i] != HF_NONE)
            e->pointers[targets[i]] = 0;
    HF_FOR_EDGES (edge, graph, node)
        e->edge_to[hf_edge_to(graph, edge)] = HF_NONE;
}

static uint16_t add_name(election *e, hf_text text)
{
    hf_layout *layout = e->layout;
    uint32_t name = hf_strings_intern(&e->names, text);
    if (name < layout->name_count)
        return (uint16_t)name;
    size_t start = name && name == layout->name_count ? layout->name_ends[name - 1] : 0;
    if (!hf_lesson_require(e->lesson,
                           name == layout->name_count && name < HF_LAYOUT_NAME_LIMIT &&
                               start + text.length <= HF_LAYOUT_NAME_BYTES,
                           "so many names"))
        return 0;
    memcpy(layout->name_bytes + start, text.data, text.length);
    layout->name_ends[layout->name_count] = (uint16_t)(start + text.length);
    return layout->name_count++;
}

static uint16_t name_in(election *e, label l)
{
    uint32_t name = l & NO_NAME;
    return name == NO_NAME ? 0 : add_name(e, hf_graph_string(e->sample->graph, name));
}

/* The label of an object that no field has given a tag. */
static label plain_label(const election *e, uint16_t type)
{
    const hf_instance_types *types = &e->layout->type;
    const hf_poll_result *commonest = result_of(e, (question){LABEL, type, 0, 0});
    if (!has_own_name(types, type))
        return choice_or(e, (question){BLANK_LABEL, type, 0, 0},
                         choice_or(e, (question){HIDDEN_LABEL, type, 0, 0}, commonest->choice));
    bool is_class = type > types->proxy && type != types->object &&
                    commonest->all_votes >= FEWEST_OF_CLASS && has_share(commonest, CLASS_PERCENT);
    return label_of(choice_or(e, (question){NODE_TYPE, type, 0, 0}, HF_NODE_HIDDEN),
                    is_class ? commonest->choice & NO_NAME : NO_NAME);
}

static bool size_varies(const election *e, uint16_t type)
{
    const hf_indexes *nodes = &e->sample->of_type[type];
    return nodes->count && e->sample->objects[nodes->items[0]].size_varies;
}

/*
 * The usual edge of a word, unless the word is one of the items that follow a header. If the word
 * was ever strong, it also counts as strong for types of target that no sample had, since a missing
 * edge would hide a leak.
 */
static const hf_poll_result *edge_of_field(const election *e, uint16_t type, uint16_t word)
{
    const hf_poll_result *strong = result_of(e, (question){STRONG_EDGE, type, word, 0});
    const hf_poll_result *edge = strong ? strong : result_of(e, (question){EDGE, type, word, 0});
    bool is_item = size_varies(e, type) && type != e->layout->type.native_context &&
                   word * HF_WORD_BYTES >= e->layout->types[type].size.header_bytes;
    return edge && is_item && (edge->choice & NO_NAME) == NO_NAME ? NULL : edge;
}

/* Where an object's raw data starts, in which any number can look like a pointer, or 0. */
static uint8_t tagged_bytes(const election *e, uint16_t type)
{
    enum { MOST_WORDS_BEFORE_DATA = 8 };
    const hf_type_rule *rule = &e->layout->types[type];
    uint16_t last_pointer = 0;
    uint16_t header_words = rule->size.header_bytes / HF_WORD_BYTES;
    if (!header_words)
        header_words = MOST_WORDS_BEFORE_DATA;
    for (uint16_t word = 1; word < header_words; word++)
        last_pointer = result_of(e, (question){EDGE, type, word, 0}) ? word : last_pointer;

    int32_t doubles = -1;
    int32_t code = -1;
    (void)hf_binary_constant(&doubles, e->lesson->binary, "type_*__FIXED_DOUBLE_ARRAY_TYPE");
    (void)hf_binary_constant(&code, e->lesson->binary, "type_*__INSTRUCTION_STREAM_TYPE");
    const hf_sample_object *one = &e->sample->objects[e->sample->of_type[type].items[0]];
    bool has_small_elements = rule->size.element_bytes && rule->size.element_bytes < HF_WORD_BYTES;
    bool shows_no_pointer = one->size_varies && one->bytes && !rule->size.element_bytes &&
                            !last_pointer && !result_of(e, (question){ITEM_EDGE, type, 0, 0});
    bool is_raw = type == e->layout->type.heap_number || type == doubles || type == code ||
                  rule->node_type == HF_NODE_BIGINT || has_small_elements || shows_no_pointer;
    return is_raw ? (uint8_t)((last_pointer + 1) * HF_WORD_BYTES) : 0;
}

static uint16_t add_rule(election *e, hf_field_rule rule)
{
    hf_layout *layout = e->layout;
    if (!hf_lesson_require(e->lesson, layout->field_count < HF_FIELD_RULE_LIMIT, "so many fields"))
        return 0;
    layout->fields[layout->field_count] = rule;
    return layout->field_count++;
}

static void write_type(election *e, uint16_t type)
{
    hf_type_rule *rule = &e->layout->types[type];
    label plain = plain_label(e, type);
    rule->is_known = true;
    rule->node_type = type_in(plain);
    rule->name = name_in(e, plain);
    rule->item_edge = (uint8_t)choice_or(e, (question){ITEM_EDGE, type, 0, 0}, HF_EDGE_HIDDEN);
    rule->first_item = (uint8_t)choice_or(e, (question){FIRST_ITEM, type, 0, 0}, 0);
    rule->tagged_bytes = tagged_bytes(e, type);

    uint16_t count = MOST_FIELDS;
    while (count && !edge_of_field(e, type, count - 1))
        count--;
    rule->first_field = e->layout->field_count;
    rule->field_count = count;
    for (uint16_t word = 0; word < count; word++) {
        const hf_poll_result *edge = edge_of_field(e, type, word);
        label l = edge ? edge->choice : label_of(rule->item_edge, NO_NAME);
        add_rule(e, (hf_field_rule){.edge_type = type_in(l), .name = name_in(e, l)});
    }
}

/* Adds an exception if the word gets another edge, or gives a tag, when it leads to one type. */
static void write_exception(election *e, question q, label edge)
{
    const hf_poll_result *usual = edge_of_field(e, q.type, q.word);
    const hf_poll_result *tag = result_of(e, (question){TAG, q.type, q.word, q.target_type});
    bool has_tag = has_share(tag, TAG_PERCENT) && tag->choice != plain_label(e, q.target_type);
    if (!usual || q.word >= e->layout->types[q.type].field_count ||
        (edge == usual->choice && !has_tag))
        return;
    uint16_t added = add_rule(e, (hf_field_rule){
                                     .edge_type = type_in(edge),
                                     .name = name_in(e, edge),
                                     .target_type = q.target_type,
                                     .has_tag = has_tag,
                                     .tag_type = has_tag ? type_in(tag->choice) : 0,
                                     .tag = has_tag ? name_in(e, tag->choice) : 0,
                                 });
    hf_field_rule *last = &e->layout->fields[e->layout->types[q.type].first_field + q.word];
    while (last->exception)
        last = &e->layout->fields[last->exception];
    last->exception = added;
}

/* A type that the script made none of is taken to be like the others of its range. */
static void write_unseen_type(election *e, uint16_t type)
{
    const hf_instance_types *types = &e->layout->type;
    hf_type_rule *rule = &e->layout->types[type];
    uint16_t kin = kin_of(e, type, MOST_FIELDS);
    if (kin != type || type > types->proxy) {
        *rule = e->layout->types[kin != type ? kin : types->object];
        rule->is_known = kin != type;
        return;
    }
    rule->item_edge = HF_EDGE_HIDDEN;
    if (type >= types->first_nonstring) {
        rule->name = add_name(e, hf_text_of("system"));
        return;
    }
    /* Cons, sliced and thin strings have odd types, and only they hold pointers. */
    rule->is_known = true;
    rule->node_type = HF_NODE_STRING;
    rule->tagged_bytes = type & 1 ? 0 : HF_WORD_BYTES;
}

static void share_exceptions(election *e, uint16_t type)
{
    hf_layout *layout = e->layout;
    const hf_type_rule *rule = &layout->types[type];
    for (uint16_t word = 0; word < rule->field_count; word++) {
        const hf_type_rule *kin = &layout->types[kin_of(e, type, word)];
        if (word < kin->field_count)
            layout->fields[rule->first_field + word].exception =
                layout->fields[kin->first_field + word].exception;
    }
}

static void write_rules(election *e)
{
    const hf_indexes *of_type = e->sample->of_type;
    add_name(e, hf_text_of(""));
    for (int type = 0; type < HF_TYPE_LIMIT; type++)
        if (of_type[type].count)
            write_type(e, (uint16_t)type);
    for (size_t i = 0; i < e->poll.results.count && !e->lesson->unknown; i++) {
        question q;
        memcpy(&q, &e->poll.results.items[i].question, sizeof q);
        if (q.topic == EDGE_TO_TYPE)
            write_exception(e, q, e->poll.results.items[i].choice);
    }
    for (uint16_t type = 0; type < HF_TYPE_LIMIT && !e->lesson->unknown; type++) {
        if (of_type[type].count)
            share_exceptions(e, type);
        else
            write_unseen_type(e, type);
    }
}

static uint16_t commonest_of(const hf_sample *sample, hf_type_range range)
{
    uint16_t commonest = range.first;
    for (uint16_t type = range.first; type <= range.last; type++)
        if (sample->of_type[type].count > sample->of_type[commonest].count)
            commonest = type;
    return commonest;
}

void hf_learn_fields(hf_lesson *lesson)
{
    uint32_t node_count = lesson->sample.graph->node_count;
    election e = {
        .lesson = lesson,
        .layout = lesson->layout,
        .sample = &lesson->sample,
        .function_context = commonest_of(&lesson->sample, lesson->layout->type.contexts),
        .edge_to = hf_new_indexes(node_count),
        .pointers = HF_NEW_ZEROED(uint32_t, node_count),
    };
    for (uint32_t node = 0; node < node_count; node++) {
        if (lesson->sample.objects[node].address) {
            vote_on_label(&e, node);
            vote_on_words(&e, node);
        }
    }
    write_rules(&e);
    hf_poll_clear(&e.poll);
    hf_strings_clear(&e.names);
    hf_free(e.edge_to);
    hf_free(e.pointers);
}
