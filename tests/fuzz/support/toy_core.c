#include "tests/fuzz/support/toy_core.h"

#include "direct/core.h"
#include "direct/memory/core.h"

#include <assert.h>
#include <elf.h>
#include <signal.h>
#include <sys/procfs.h>

/* clang-format off */
enum {
    WIDE_STRING = 0, STRING = 8, ROPE = 9, EXTERNAL = 10, SLICE = 11, THIN = 13, SYMBOL = 128,
    NUMBER, ODDBALL, STORE, WEAK_TABLE, NAME_TABLE, MAP, SCOPE_INFO, SHARED, SCRIPT, CELL, PAIR,
    ACCESSOR_INFO, UNCOMPILED, CONTEXT, REALM, PROXY, GLOBAL, GLOBAL_PROXY, OBJECT, ARRAY, BUFFER,
    REGEXP, BOUND, FUNCTION, TYPE_COUNT
};
/* clang-format on */

enum { PACKED = 2, HOLEY, DICTIONARY, HOLE_KIND = 2, IS_DICTIONARY = 1 << 21, IS_CONSTANT = 1 };

/* The core's segments, one on each boundary of a page from FIRST_ADDRESS on. */
enum { READ_ONLY, OLD, ISOLATE, STACK, SEGMENTS };
enum { FIRST_ADDRESS = 1 << 24, PAGE_HEADER_WORDS = 8, SEGMENT_WORDS = HF_PAGE_BYTES / 8 };

/* The words of the Isolate. Its Heap is at its start. */
enum { GC_STATE, STACK_LIMIT, HANDLES, FIRST_BLOCK, QUEUE, LOCALS, NOTHING, ROOTS, BLOCK = 16 };
enum { BLOCK_WORDS = HF_HANDLE_CELLS * HF_HANDLE_CELL_BYTES / 8 + 1, STACK_WORDS = 64 };

struct toy {
    hf_layout layout;
    uint64_t words[SEGMENTS][SEGMENT_WORDS];
    size_t used[SEGMENTS];
    uint64_t maps[TYPE_COUNT]; /* of each type, once it is needed */
    uint64_t undefined, hole, script;
    hf_map class_maps;
    size_t handle_count, stack_top, frame;
};

#define WORDS(...) (const uint64_t[]){__VA_ARGS__}, HF_COUNT(((const uint64_t[]){__VA_ARGS__}))

static uint64_t address_of(int segment, size_t word)
{
    return FIRST_ADDRESS + (uint64_t)segment * HF_PAGE_BYTES + word * 8;
}

static uint64_t *word_at(toy *t, uint64_t object, size_t word)
{
    uint64_t offset = object - FIRST_ADDRESS;
    return &t->words[offset / HF_PAGE_BYTES][offset % HF_PAGE_BYTES / 8 + word];
}

void toy_set(toy *t, uint64_t object, size_t word, uint64_t value)
{
    *word_at(t, object, word) = value;
}

uint64_t toy_smi(uint32_t number)
{
    return (uint64_t)number << 32;
}

static void append(toy *t, int segment, const uint64_t *words, size_t count)
{
    assert(t->used[segment] + count <= SEGMENT_WORDS);
    for (size_t i = 0; i < count; i++)
        t->words[segment][t->used[segment]++] = words[i];
}

static uint64_t place(toy *t, int segment, uint64_t map, const uint64_t *fields, size_t count)
{
    uint64_t pointer = address_of(segment, t->used[segment]) + 1;
    append(t, segment, WORDS(map));
    append(t, segment, fields, count);
    return pointer;
}

typedef struct {
    uint64_t type, words, first_property, elements_kind, bits3;
    uint64_t prototype, constructor, descriptors;
} map_fields;

static uint64_t new_map(toy *t, int segment, map_fields m)
{
    uint64_t bits = m.words | m.first_property << 8 | m.type << 32 | m.elements_kind << 56;
    return place(t, segment, t->maps[MAP],
                 WORDS(bits, m.bits3, m.prototype, m.constructor, m.descriptors));
}

/* For a type whose objects all have the same size, or a count of their words as the first. */
static uint64_t make(toy *t, uint64_t type, const uint64_t *fields, size_t count)
{
    uint64_t words = t->layout.types[type].size.element_bytes || type == SCOPE_INFO ? 0 : count + 1;
    if (!t->maps[type])
        t->maps[type] = new_map(t, READ_ONLY, (map_fields){type, words, words, HOLEY, 0, 0, 0, 0});
    return place(t, OLD, t->maps[type], fields, count);
}

static uint64_t make_store(toy *t, uint64_t type, const uint64_t *items, size_t count)
{
    uint64_t store = make(t, type, WORDS(toy_smi((uint32_t)count)));
    append(t, OLD, items, count);
    return store;
}

uint64_t toy_string(toy *t, const char *text)
{
    uint64_t characters[16] = {0};
    memcpy(characters, text, HF_MIN(strlen(text), sizeof characters));
    uint64_t string = make(t, STRING, WORDS(toy_smi((uint32_t)strlen(text))));
    append(t, OLD, characters, (strlen(text) + 7) / 8);
    return string;
}

uint64_t toy_rope(toy *t, uint64_t first, uint64_t second)
{
    return make(t, ROPE, WORDS(*word_at(t, first, 1) + *word_at(t, second, 1), first, second));
}

uint64_t toy_slice(toy *t, uint64_t parent, uint32_t offset, uint32_t length)
{
    return make(t, SLICE, WORDS(toy_smi(length), parent, toy_smi(offset)));
}

uint64_t toy_array(toy *t, const uint64_t *items, size_t count)
{
    return make(t, ARRAY, WORDS(0, make_store(t, STORE, items, count), toy_smi((uint32_t)count)));
}

uint64_t toy_function(toy *t, uint64_t name, uint64_t kept)
{
    enum { START = 4 };
    uint64_t variable = toy_string(t, "kept");
    uint64_t scope =
        make(t, SCOPE_INFO, WORDS(0, toy_smi(1), variable, 0, name, 0, toy_smi(START), toy_smi(9)));
    uint64_t context = make_store(t, CONTEXT, WORDS(scope, t->undefined, kept));
    uint64_t shared = make(t, SHARED, WORDS(0, scope, t->script));
    return make(t, FUNCTION, WORDS(0, 0, shared, context, t->hole));
}

uint64_t toy_object(toy *t, const char *class, uint64_t value)
{
    uint64_t *map = hf_map_slot(&t->class_maps, hf_text_hash(hf_text_of(class)));
    if (*map == HF_MAP_ABSENT) {
        uint64_t constructor = toy_function(t, toy_string(t, class), 0);
        uint64_t prototype = make(t, OBJECT, WORDS(0, 0));
        uint64_t descriptors = make_store(t, STORE, WORDS(toy_string(t, "value"), 0, 0));
        toy_set(t, constructor, 5, prototype);
        *map = new_map(t, OLD,
                       (map_fields){OBJECT, 4, 3, HOLEY, 1, prototype, constructor, descriptors});
    }
    return place(t, OLD, *map, WORDS(0, 0, value));
}

uint64_t toy_weak_map(toy *t, const uint64_t *entries, size_t entry_count)
{
    uint64_t table = make_store(t, WEAK_TABLE, WORDS(0, 0, 0));
    append(t, OLD, entries, 2 * entry_count);
    toy_set(t, table, 1, toy_smi((uint32_t)(3 + 2 * entry_count)));
    return toy_object(t, "WeakMap", table);
}

static uint64_t new_dictionary(toy *t, uint64_t type, uint64_t properties, uint64_t elements)
{
    uint64_t map = new_map(t, OLD, (map_fields){type, 3, 3, DICTIONARY, IS_DICTIONARY, 0, 0, 0});
    return place(t, OLD, map, WORDS(properties, elements));
}

uint64_t toy_buffer(toy *t, uint64_t address, uint64_t bytes)
{
    return make(t, BUFFER, WORDS(0, 0, bytes, address));
}

uint64_t toy_rarities(toy *t)
{
    uint64_t name = toy_string(t, "name");
    uint64_t function = toy_function(t, name, name);
    uint64_t tag = make(t, SYMBOL, WORDS(0, toy_string(t, "Symbol.toStringTag")));
    uint64_t pair = make(t, PAIR, WORDS(function, t->undefined));
    uint64_t number = make(t, NUMBER, WORDS(0x41E0000000000000));
    uint64_t sparse = make_store(t, STORE, WORDS(toy_smi(7), name, 0, number, function, 0));
    uint64_t slow =
        new_dictionary(t, OBJECT, make_store(t, STORE, WORDS(tag, name, 0, name, pair, 0)), sparse);
    uint64_t cell = make(t, CELL, WORDS(name, slow));
    uint64_t global = new_dictionary(t, GLOBAL, make_store(t, STORE, WORDS(cell)), 0);
    uint64_t realm = make_store(t, REALM, WORDS(0, 0, global));
    toy_hold(t, realm);

    uint64_t descriptors = make_store(t, STORE, WORDS(name, toy_smi(IS_CONSTANT), pair, tag, 0, 0));
    uint64_t map = new_map(t, OLD, (map_fields){OBJECT, 3, 3, PACKED, 2, slow, 0, descriptors});
    uint64_t roomy = place(t, OLD, map, WORDS(make_store(t, STORE, WORDS(name)), 0));
    uint64_t names = make_store(t, NAME_TABLE, WORDS(0, 0, 0, name, toy_smi(0)));
    uint64_t context =
        make_store(t, CONTEXT, WORDS(make(t, SCOPE_INFO, WORDS(0, toy_smi(1), names, 0)), 0, name));
    uint64_t lazy = make(t, SHARED, WORDS(make(t, UNCOMPILED, WORDS(name, 1)), 0, t->script));
    uint64_t wide = make(t, WIDE_STRING, WORDS(toy_smi(4), 0xD800DE00D83D00E9));
    uint64_t items[] = {
        roomy,
        context,
        wide,
        t->hole,
        t->undefined,
        function + 2,
        make(t, FUNCTION, WORDS(0, 0, lazy, context, map)),
        make(t, THIN, WORDS(toy_smi(4), name)),
        make(t, EXTERNAL, WORDS(toy_smi(4), 0, name + 15)),
        make(t, REGEXP, WORDS(0, 0, toy_rope(t, wide, toy_slice(t, name, 1, 2)))),
        make(t, BOUND, WORDS(0, 0, function, make_store(t, STORE, WORDS(slow)))),
        toy_buffer(t, 4096, 100),
        make(t, PROXY, WORDS(0, slow)),
        toy_weak_map(t, (uint64_t[]){slow, roomy, tag, 0}, 2),
    };
    return toy_array(t, items, HF_COUNT(items));
}

void toy_hold(toy *t, uint64_t object)
{
    uint64_t *cell = &t->words[ISOLATE][BLOCK + t->handle_count++ * HF_HANDLE_CELL_BYTES / 8];
    cell[0] = object;
    ((uint8_t *)cell)[HF_HANDLE_STATE_BYTE] = HF_HANDLE_STRONG;
}

void toy_call(toy *t, uint64_t function, uint64_t local)
{
    const uint64_t frame[] = {local, function, *word_at(t, function, 4),
                              address_of(STACK, t->frame), 0};
    t->stack_top -= HF_COUNT(frame);
    t->frame = t->stack_top + 3;
    memcpy(&t->words[STACK][t->stack_top], frame, sizeof frame);
}

void toy_start_collecting(toy *t)
{
    t->words[ISOLATE][GC_STATE] = 1;
}

static void describe_objects(hf_layout *l)
{
    l->type = (hf_instance_types){
        .first_nonstring = SYMBOL,
        .symbol = SYMBOL,
        .heap_number = NUMBER,
        .oddball = ODDBALL,
        .map = MAP,
        .scope_info = SCOPE_INFO,
        .shared_info = SHARED,
        .script = SCRIPT,
        .property_cell = CELL,
        .accessor_pair = PAIR,
        .accessor_info = ACCESSOR_INFO,
        .ephemeron_table = WEAK_TABLE,
        .name_to_index_table = NAME_TABLE,
        .native_context = REALM,
        .proxy = PROXY,
        .object = OBJECT,
        .array = ARRAY,
        .global_object = GLOBAL,
        .array_buffer = BUFFER,
        .regexp = REGEXP,
        .bound_function = BOUND,
        .contexts = {CONTEXT, REALM},
        .functions = {FUNCTION, FUNCTION},
        .uncompiled_data = {UNCOMPILED, UNCOMPILED},
    };
    l->at = (hf_object_layout){
        .map = {12, 8, 9, 15, 16, 24, 32, 40, {0xFF, 0}, {IS_DICTIONARY, 21}, {0x3FF, 0}},
        .descriptors = {16, {0x3FF00, 8}, {IS_CONSTANT, 0}, {6, 1}, 2},
        .object = {8, 16, PACKED, HOLEY, DICTIONARY},
        .array = {16, 16, 16},
        .function = {24, 40},
        .shared = {.data = 8, .name_or_scope = 16, .script = 24},
        .uncompiled = {8, 16},
        .script = {.source = 8, .name = 16, .id = 44},
        .scope = {8, 16, 24, 0, {1, 0}},
        .string = {12, 16, 16, 24, 16, 24, 16, 16},
        .symbol = {16, 12, 1, 2},
        .array_buffer = {24, 32},
        .cell = {8, 16},
        .accessors = {8, 16},
        .oddball = {24, HOLE_KIND},
        .regexp_source = 24,
        .native_context_global = 32,
    };
}

static uint16_t add_name(hf_layout *l, const char *name)
{
    uint16_t start = l->name_count ? l->name_ends[l->name_count - 1] : 0;
    hf_text text = hf_text_of(name);
    memcpy(l->name_bytes + start, text.data, text.length);
    l->name_ends[l->name_count] = (uint16_t)(start + text.length);
    return l->name_count++;
}

static void describe_types(hf_layout *l)
{
    (void)add_name(l, "");
    for (size_t type = 0; type < TYPE_COUNT; type++)
        l->types[type] = (hf_type_rule){.is_known = true, .item_edge = HF_EDGE_INTERNAL};
    const int stores[] = {STORE, WEAK_TABLE, NAME_TABLE, CONTEXT, REALM};
    for (size_t i = 0; i < HF_COUNT(stores); i++) {
        l->types[stores[i]].size = (hf_size_rule){{UINT32_MAX, 0}, 12, 8, 16, 8};
        l->types[stores[i]].node_type = HF_NODE_STORAGE;
        l->types[stores[i]].first_item = 2;
    }
    l->types[STRING].size = (hf_size_rule){{UINT32_MAX, 0}, 12, 1, 16, 8};
    l->types[WIDE_STRING].size = (hf_size_rule){{UINT32_MAX, 0}, 12, 2, 16, 8};
    l->types[STRING].tagged_bytes = l->types[WIDE_STRING].tagged_bytes = 8;
    l->types[EXTERNAL].tagged_bytes = l->types[NUMBER].tagged_bytes = 8;
    l->types[ARRAY].name = add_name(l, "Array");

    /* A script's name is a field, which tags its target if that is a store. */
    l->types[SCRIPT].first_field = 1;
    l->types[SCRIPT].field_count = 3;
    l->field_count = 5;
    for (size_t i = 0; i < l->field_count; i++)
        l->fields[i].edge_type = HF_EDGE_HIDDEN;
    l->fields[3] =
        (hf_field_rule){.name = add_name(l, "name"), .edge_type = HF_EDGE_INTERNAL, .exception = 4};
    l->fields[4] = (hf_field_rule){
        .target_type = STORE, .edge_type = HF_EDGE_WEAK, .has_tag = true, .tag = l->fields[3].name};
}

static void make_isolate(toy *t)
{
    hf_layout *l = &t->layout;
    l->page =
        (hf_page_layout){.start = 0, .end = 8, .heap = 16, .allocated_bytes = 24, .owner = 32};
    l->isolate = (hf_isolate_layout){
        .gc_state = 8 * GC_STATE,
        .stack_limit = 8 * STACK_LIMIT,
        .roots_start = 8 * ROOTS,
        .roots_end = 8 * BLOCK,
        .global_handles = {8 * HANDLES, 8 * HANDLES, 8 * FIRST_BLOCK},
        .microtasks = {8 * QUEUE, 8, 16, 24, 32},
        .local_handles = {8 * LOCALS, 8 * NOTHING, 8, 16, 64},
    };
    uint64_t *isolate = t->words[ISOLATE];
    isolate[STACK_LIMIT] = address_of(STACK, 0);
    isolate[HANDLES] = address_of(ISOLATE, 0);
    isolate[FIRST_BLOCK] = address_of(ISOLATE, BLOCK);
    isolate[QUEUE] = isolate[LOCALS] = address_of(ISOLATE, ROOTS);
    for (size_t i = 0; i < HF_HANDLE_CELLS; i++)
        ((uint8_t *)&isolate[BLOCK])[i * HF_HANDLE_CELL_BYTES + HF_HANDLE_INDEX_BYTE] = (uint8_t)i;
    t->used[ISOLATE] = BLOCK + BLOCK_WORDS;
    t->used[STACK] = t->stack_top = t->frame = STACK_WORDS;
}

toy *toy_new(void)
{
    toy *t = HF_NEW_ZEROED(toy, 1);
    describe_objects(&t->layout);
    describe_types(&t->layout);
    make_isolate(t);
    t->used[READ_ONLY] = t->used[OLD] = PAGE_HEADER_WORDS;
    t->maps[MAP] = address_of(READ_ONLY, PAGE_HEADER_WORDS) + 1;
    (void)new_map(t, READ_ONLY, (map_fields){.type = MAP, .words = 6});
    uint64_t oddball = new_map(t, READ_ONLY, (map_fields){.type = ODDBALL, .words = 4});
    t->undefined = place(t, READ_ONLY, oddball, WORDS(0, 0, 0));
    t->hole = place(t, READ_ONLY, oddball, WORDS(0, 0, toy_smi(HOLE_KIND)));
    t->script = make(
        t, SCRIPT, WORDS(toy_string(t, "a\r\nb() {}"), toy_string(t, "app.js"), 0, 0, toy_smi(7)));
    return t;
}

void toy_free(toy *t)
{
    hf_map_clear(&t->class_maps);
    hf_free(t);
}

static void write_bytes(hf_sink *out, const void *bytes, size_t length)
{
    hf_sink_write(out, (hf_text){bytes, length});
}

static void write_note(hf_sink *out, uint32_t type, const void *contents, uint32_t length)
{
    write_bytes(out, &(Elf64_Nhdr){sizeof "CORE", length, type}, sizeof(Elf64_Nhdr));
    write_bytes(out, "CORE\0\0\0", 8);
    write_bytes(out, contents, length);
}

static hf_sink notes_of(const toy *t)
{
    struct user_regs_struct registers = {
        .rsp = address_of(STACK, HF_MIN(t->stack_top, STACK_WORDS - 1)),
        .rbp = address_of(STACK, t->frame)};
    struct elf_prstatus thread = {.pr_cursig = SIGABRT};
    memcpy(thread.pr_reg, &registers, sizeof registers);
    const uint64_t files[] = {1, 4096, 4096, 8192, 0, 0x65646F6E2F}; /* one file, /node */
    hf_sink notes = {0};
    write_note(&notes, NT_PRSTATUS, &thread, sizeof thread);
    write_note(&notes, NT_FILE, files, sizeof files);
    return notes;
}

hf_sink toy_core(const toy *t)
{
    Elf64_Ehdr header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64},
                         .e_type = ET_CORE,
                         .e_machine = EM_X86_64,
                         .e_phoff = sizeof header,
                         .e_phnum = SEGMENTS + 1};
    Elf64_Phdr segments[SEGMENTS + 1];
    hf_sink body = notes_of(t);
    size_t start = sizeof header + sizeof segments;
    segments[SEGMENTS] =
        (Elf64_Phdr){.p_type = PT_NOTE, .p_offset = start, .p_filesz = body.length};
    for (int i = 0; i < SEGMENTS; i++) {
        segments[i] = (Elf64_Phdr){.p_type = PT_LOAD,
                                   .p_flags = i == READ_ONLY ? PF_R : PF_R | PF_W,
                                   .p_offset = start + body.length,
                                   .p_vaddr = address_of(i, 0),
                                   .p_filesz = t->used[i] * 8};
        uint64_t page[PAGE_HEADER_WORDS] = {address_of(i, PAGE_HEADER_WORDS),
                                            address_of(i, t->used[i]), address_of(ISOLATE, 0),
                                            (t->used[i] - PAGE_HEADER_WORDS) * 8};
        write_bytes(&body, i <= OLD ? page : t->words[i], sizeof page);
        write_bytes(&body, t->words[i] + PAGE_HEADER_WORDS, t->used[i] * 8 - sizeof page);
    }
    hf_sink core = {0};
    write_bytes(&core, &header, sizeof header);
    write_bytes(&core, segments, sizeof segments);
    hf_sink_write(&core, hf_sink_contents(&body));
    hf_sink_free(&body);
    return core;
}

hf_status toy_read(hf_graph **out, const toy *t, hf_text core, hf_warnings *warnings, hf_error *err)
{
    *out = NULL;
    hf_source *in = hf_source_from_memory(core, 0);
    hf_space *space = NULL;
    hf_status status = hf_space_of_core(&space, in, "-", err);
    if (status == HF_OK)
        status = hf_read_core_heap(out, space, &t->layout, warnings, err);
    hf_space_free(space);
    hf_source_close(in);
    return status;
}
