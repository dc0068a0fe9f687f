/* What keeps old generations, on heaps of a few objects. */
#include "heapsnap/generations/holds.h"
#include "heapsnap/generations/survivors.h"
#include "tests/support/check.h"
#include "tests/support/sketch.h"

enum { GENERATIONS = 5 };

/* A Node process, to which each test adds its generations and what refers to them. */
typedef struct {
    sketch sketch;
    uint32_t node_realm, fs;
    uint32_t realms[GENERATIONS], scopes[GENERATIONS], functions[GENERATIONS];
    hf_heap *heap;
    hf_family family;
    hf_holds holds;
} process;

static uint32_t add(process *p, hf_node_type type, const char *name)
{
    return sketch_add_node(&p->sketch, type, hf_text_of(name), 8);
}

static uint32_t refer(process *p, uint32_t from, hf_edge_type type, const char *name, uint32_t to)
{
    sketch_add_edge(&p->sketch, type, from, to, hf_text_of(name));
    return to;
}

static uint32_t add_field(process *p, uint32_t from, const char *name, const char *class_name)
{
    return refer(p, from, HF_EDGE_PROPERTY, name, add(p, HF_NODE_OBJECT, class_name));
}

static uint32_t add_scope(process *p, uint32_t outer)
{
    uint32_t scope = add(p, HF_NODE_OBJECT, "system / Context");
    refer(p, scope, HF_EDGE_INTERNAL, "previous", outer);
    return scope;
}

static uint32_t add_function(process *p, const char *name, uint32_t scope, const char *file)
{
    uint32_t function = add(p, HF_NODE_CLOSURE, name);
    refer(p, function, HF_EDGE_INTERNAL, "context", scope);
    sketch_locate(&p->sketch, function, hf_text_of(file), 1);
    return function;
}

static int start(void **state)
{
    process *p = *state = HF_NEW_ZEROED(process, 1);
    add(p, HF_NODE_SYNTHETIC, "root");
    p->node_realm = add(p, HF_NODE_HIDDEN, "system / NativeContext");
    uint32_t module = add_field(p, 0, "module", "BuiltinModule");
    refer(p, module, HF_EDGE_PROPERTY, "id", add(p, HF_NODE_STRING, "fs"));
    refer(p, module, HF_EDGE_PROPERTY, "constructor",
          add_function(p, "BuiltinModule", add_scope(p, p->node_realm), "node:fs"));
    p->fs = add_field(p, module, "exports", "Object");
    return 0;
}

static int finish(void **state)
{
    process *p = *state;
    hf_holds_clear(&p->holds);
    hf_family_clear(&p->family);
    hf_heap_free(p->heap);
    sketch_clear(&p->sketch);
    hf_free(p);
    return 0;
}

/* Each has one function, and nothing refers to it yet. */
static void add_realms(process *p)
{
    for (size_t i = 0; i < GENERATIONS; i++) {
        p->realms[i] = add(p, HF_NODE_HIDDEN, "system / NativeContext");
        p->scopes[i] = add_scope(p, p->realms[i]);
        p->functions[i] = add_function(p, "wrapper", p->scopes[i], "/app/setup.js");
    }
}

/* `const original = fs.readFile; fs.readFile = function wrapper() {…}`, in each realm. */
static void wrap_in_each_realm(process *p)
{
    for (size_t i = 1; i < GENERATIONS; i++)
        refer(p, p->scopes[i], HF_EDGE_VARIABLE, "original", p->functions[i - 1]);
    refer(p, p->fs, HF_EDGE_PROPERTY, "readFile", p->functions[GENERATIONS - 1]);
}

static uint32_t add_list_of(process *p, const char *name, const uint32_t *entries)
{
    uint32_t list = add_field(p, p->fs, name, "Array");
    uint32_t store = refer(p, list, HF_EDGE_INTERNAL, "elements", add(p, HF_NODE_STORAGE, "store"));
    for (size_t i = 0; i < GENERATIONS; i++) {
        refer(p, list, HF_EDGE_ELEMENT, "", entries[i]);
        refer(p, store, HF_EDGE_INTERNAL, "", entries[i]);
    }
    return list;
}

static void build(process *p)
{
    p->heap = heap_of_sketch(&p->sketch);
    hf_heap_need(p->heap, HF_NEED_OWNERS);
}

static const hf_hold *holds_of_realms(process *p, size_t count)
{
    build(p);
    p->family = hf_find_realms(p->heap->program);
    assert_int_equal(p->family.count, GENERATIONS);
    p->holds = hf_find_holds(p->heap->program, &p->family, (hf_ages){0});
    assert_int_equal(p->holds.list.count, count);
    return p->holds.list.items;
}

static void object_is_of_the_realm_of_its_class(void **state)
{
    process *p = *state;
    add_realms(p);
    uint32_t instance = add_field(p, p->fs, "db", "Db");
    uint32_t prototype = add_field(p, instance, "__proto__", "Db");
    refer(p, prototype, HF_EDGE_PROPERTY, "constructor", p->functions[2]);
    uint32_t base = add_field(p, prototype, "__proto__", "EventEmitter");
    refer(p, base, HF_EDGE_PROPERTY, "constructor",
          add_function(p, "EventEmitter", p->node_realm, "node:events"));
    uint32_t circle = add(p, HF_NODE_OBJECT, "Object");
    refer(p, circle, HF_EDGE_PROPERTY, "__proto__", circle);
    holds_of_realms(p, 0);
    assert_int_equal(p->family.marks.items[p->family.generation_of[instance]], p->realms[2]);
    assert_int_equal(p->family.generation_of[base], HF_NONE);
    assert_int_equal(p->family.generation_of[circle], HF_NONE);
}

static void chain_of_wrappers_is_blamed_on_its_head(void **state)
{
    process *p = *state;
    add_realms(p);
    wrap_in_each_realm(p);
    const hf_hold *hold = holds_of_realms(p, 1);
    assert_int_equal(hold->type, HF_HOLD_CHAIN);
    assert_int_equal(hold->head, p->fs);
    assert_text(hf_edge_text(p->heap->graph, hold->head_edge), "readFile");
    assert_text(hf_edge_text(p->heap->graph, hold->edge), "original");
    assert_int_equal(p->holds.freed_count, GENERATIONS - 1);
}

static void every_reference_that_must_go_is_listed(void **state)
{
    process *p = *state;
    add_realms(p);
    wrap_in_each_realm(p);
    uint32_t first = add_list_of(p, "listeners", p->functions);
    uint32_t second = add_list_of(p, "cleanups", p->functions);
    const hf_hold *holds = holds_of_realms(p, 3);
    assert_int_equal(holds[0].type, HF_HOLD_CHAIN);
    assert_int_equal(holds[1].from, first);
    assert_int_equal(holds[2].from, second);
    assert_int_equal(holds[2].kept, GENERATIONS - 1);
}

static void weak_map_keeps_no_realm_whose_key_would_go(void **state)
{
    process *p = *state;
    add_realms(p);
    uint32_t table = refer(p, p->fs, HF_EDGE_INTERNAL, "table", add(p, HF_NODE_STORAGE, "table"));
    for (size_t i = 0; i < GENERATIONS; i++)
        sketch_add_pair(&p->sketch, table, p->functions[i], p->scopes[i]);
    uint32_t list = add_list_of(p, "listeners", p->functions);
    assert_int_equal(holds_of_realms(p, 1)->from, list);
    assert_int_equal(p->holds.freed_count, GENERATIONS);
}

static void weak_map_in_a_realm_does_not_keep_it_by_a_lasting_key(void **state)
{
    process *p = *state;
    add_realms(p);
    for (size_t i = 0; i < GENERATIONS; i++) {
        uint32_t table =
            refer(p, p->scopes[i], HF_EDGE_VARIABLE, "seen", add(p, HF_NODE_STORAGE, "table"));
        sketch_add_pair(&p->sketch, table, p->fs, add_scope(p, p->realms[i]));
    }
    uint32_t list = add_list_of(p, "listeners", p->functions);
    assert_int_equal(holds_of_realms(p, 1)->from, list);
}

static void realms_that_each_have_a_holder_of_their_own_have_no_hold(void **state)
{
    static const char *const names[GENERATIONS] = {"Resolver", "Agent", "Server", "Timer", "Pool"};
    process *p = *state;
    add_realms(p);
    for (size_t i = 0; i < GENERATIONS; i++)
        refer(p, add_field(p, p->fs, names[i], names[i]), HF_EDGE_PROPERTY, "last",
              p->functions[i]);
    holds_of_realms(p, 0);
}

static void timers_are_blamed_for_their_callbacks_and_not_for_their_list(void **state)
{
    process *p = *state;
    add_realms(p);
    uint32_t timer = p->fs;
    for (size_t i = 0; i < GENERATIONS; i++) {
        uint32_t previous = timer;
        timer = add_field(p, previous, "_idleNext", "Timeout");
        refer(p, timer, HF_EDGE_PROPERTY, "_idlePrev", previous);
        sketch_locate(&p->sketch, timer, hf_text_of("node:internal/timers"), 1);
        refer(p, timer, HF_EDGE_PROPERTY, "_onTimeout", p->functions[i]);
    }
    refer(p, p->fs, HF_EDGE_PROPERTY, "_idlePrev", timer);
    const hf_hold *hold = holds_of_realms(p, 1);
    assert_int_equal(hold->type, HF_HOLD_RUNTIME);
    assert_text(hf_edge_text(p->heap->graph, hold->edge), "_onTimeout");
    assert_int_equal(hold->function, hold->to);
}

/* Four references lead from each server to the one before, and only one leaves its generation. */
static void link_is_the_reference_that_leads_to_older_objects(void **state)
{
    process *p = *state;
    uint64_t last_ids[GENERATIONS];
    uint32_t server = HF_NONE;
    uint32_t environments = HF_NONE;
    for (size_t i = 0; i < GENERATIONS; i++) {
        server = add(p, HF_NODE_OBJECT, "Server");
        HF_PUSH(&p->family.marks, server);
        uint32_t options = add_field(p, server, "options", "Options");
        if (i)
            refer(p, options, HF_EDGE_PROPERTY, "previous", environments);
        environments = add_field(p, server, "environments", "Environments");
        refer(p, add_field(p, environments, "client", "Client"), HF_EDGE_PROPERTY, "server",
              server);
        last_ids[i] = 2 * p->sketch.nodes.count - 1;
    }
    refer(p, p->fs, HF_EDGE_PROPERTY, "current", server);
    build(p);
    p->family.generation_of = hf_new_indexes(p->sketch.nodes.count);
    for (; p->family.count < GENERATIONS; p->family.count++)
        p->family.generation_of[p->family.marks.items[p->family.count]] = p->family.count;
    p->holds = hf_find_holds(p->heap->program, &p->family, (hf_ages){last_ids, GENERATIONS});
    assert_int_equal(p->holds.list.count, 1);
    assert_text(hf_edge_text(p->heap->graph, p->holds.list.items[0].edge), "previous");
    assert_int_equal(p->holds.freed_count, GENERATIONS - 1);
    assert_true(hf_bits_has(p->holds.survivors, server));
}

static bool is_anchor(const process *p, uint32_t node)
{
    const hf_program *program = p->heap->program;
    for (size_t i = 0; i < program->anchors.count; i++)
        if (program->anchors.items[i].node == node)
            return true;
    return false;
}

static void only_the_running_test_file_is_an_anchor(void **state)
{
    process *p = *state;
    add_realms(p);
    uint32_t scopes[2];
    for (size_t i = 0; i < 2; i++) {
        scopes[i] = add_scope(p, p->realms[i]);
        refer(p, scopes[i], HF_EDGE_INTERNAL, "scope_info", add(p, HF_NODE_CODE, "info"));
        add_function(p, "test", scopes[i], i ? "/app/b.test.js" : "/app/a.test.js");
    }
    uint32_t stack = refer(p, 0, HF_EDGE_ELEMENT, "", add(p, HF_NODE_SYNTHETIC, "(Stack roots)"));
    refer(p, stack, HF_EDGE_INTERNAL, "", p->functions[1]);
    build(p);
    assert_false(is_anchor(p, scopes[0]));
    assert_true(is_anchor(p, scopes[1]));
}

/* Whatever the shape, each hold that is named frees generations, and the rest stay alive. */
static void freed_generations_are_those_that_do_not_survive(void **state)
{
    uint64_t seed = 27;
    for (int round = 0; round < 300; round++) {
        sketch s = random_sketch(&seed, 60);
        hf_heap *heap = heap_of_sketch(&s);
        hf_heap_need(heap, HF_NEED_PROGRAM);
        hf_family family = {.has_realms = round % 2,
                            .generation_of = hf_new_indexes(s.nodes.count)};
        hf_survivors all = hf_find_survivors(heap->program, &family, (hf_cut){0});
        for (uint32_t step = 3; step < all.paths.count; step += 1 + random_below(&seed, 5))
            family.generation_of[all.paths.steps[step].node] = family.count++;
        hf_holds holds = hf_find_holds(heap->program, &family, (hf_ages){0});
        uint32_t freed = 0;
        for (uint32_t node = 0; holds.list.count && node < s.nodes.count; node++)
            freed += family.generation_of[node] != HF_NONE && !hf_bits_has(holds.survivors, node);
        assert_int_equal(holds.freed_count, freed);
        for (size_t i = 0; i < holds.list.count; i++)
            assert_in_range(holds.list.items[i].kept, 2, family.count);
        hf_holds_clear(&holds);
        hf_survivors_clear(&all);
        hf_family_clear(&family);
        hf_heap_free(heap);
        sketch_clear(&s);
    }
}

#define IN_PROCESS(test) cmocka_unit_test_setup_teardown(test, start, finish)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_PROCESS(object_is_of_the_realm_of_its_class),
        IN_PROCESS(chain_of_wrappers_is_blamed_on_its_head),
        IN_PROCESS(every_reference_that_must_go_is_listed),
        IN_PROCESS(weak_map_keeps_no_realm_whose_key_would_go),
        IN_PROCESS(weak_map_in_a_realm_does_not_keep_it_by_a_lasting_key),
        IN_PROCESS(realms_that_each_have_a_holder_of_their_own_have_no_hold),
        IN_PROCESS(timers_are_blamed_for_their_callbacks_and_not_for_their_list),
        IN_PROCESS(link_is_the_reference_that_leads_to_older_objects),
        IN_PROCESS(only_the_running_test_file_is_an_anchor),
        cmocka_unit_test(freed_generations_are_those_that_do_not_survive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
