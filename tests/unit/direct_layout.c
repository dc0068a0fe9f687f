/* The gate, the cache and the reader of binaries, with the layout of the `node` on PATH. */
#include "base/spawn.h"
#include "direct/learn/binary.h"
#include "direct/learn/cache.h"
#include "direct/learn/gate.h"
#include "direct/learn/learn.h"
#include "tests/support/check.h"

#include <elf.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static char cache[] = "/tmp/heapflame-test-XXXXXX";
static hf_launch launch = {.root = -1, .library_path = ""};
static hf_layout *learned;
static hf_node_child examiner;
static hf_sample sample;

static char *path_of_node(void)
{
    hf_child *child = NULL;
    hf_error err = {0};
    hf_text line = {0};
    const char *const words[] = {"node", "-p", "process.execPath", NULL};
    assert_ok(hf_child_start(&child, words, NULL, &err), &err);
    assert_true(child && hf_source_line(hf_child_output(child), &line));
    char *path = hf_text_copy(line);
    assert_ok(hf_child_finish(child, &err), &err);
    return path;
}

static int learn(void **state)
{
    hf_error err = {0};
    assert_true(mkdtemp(cache) && setenv("XDG_CACHE_HOME", cache, 1) == 0);
    char *node = path_of_node();
    assert_ok(hf_layout_of_binary(&learned, node, &err), &err);
    launch.binary = open(node, O_RDONLY);
    launch.user = geteuid();
    hf_free(node);
    assert_ok(hf_node_child_start(&examiner, &launch, "examine", &err), &err);
    assert_ok(hf_node_child_wait(&examiner, &err), &err);
    assert_ok(hf_sample_take(&sample, &examiner, learned, &err), &err);
    return 0;
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    return remove(path);
}

static int forget(void **state)
{
    hf_sample_clear(&sample);
    hf_node_child_end(&examiner);
    hf_free(learned);
    return nftw(cache, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static hf_layout *copy_of_learned(void)
{
    return memcpy(HF_NEW(hf_layout, 1), learned, sizeof *learned);
}

static void the_learned_layout_passes_the_gate(void **state)
{
    hf_error err = {0};
    assert_ok(hf_check_layout(learned, &sample, &err), &err);
}

#define MEMBER(name)                                                                               \
    {                                                                                              \
#name, offsetof(hf_layout, name)                                                           \
    }

/* Between two builds of one version, a field may move by as little as one word. */
static void a_layout_with_one_field_moved_is_refused(void **state)
{
    static const struct {
        const char *name;
        size_t offset;
    } members[] = {
        MEMBER(page.end),
        MEMBER(isolate.global_handles.owner),
        MEMBER(isolate.microtasks.queue),
        MEMBER(isolate.microtasks.start),
        MEMBER(isolate.local_handles.owner),
        MEMBER(isolate.local_handles.blocks),
        MEMBER(at.map.prototype),
        MEMBER(at.descriptors.entries),
        MEMBER(at.array.name_entries),
        MEMBER(at.array.number_entries),
        MEMBER(at.function.shared),
        MEMBER(at.script.id),
        MEMBER(at.scope.names),
        MEMBER(at.scope.flags),
        MEMBER(at.string.characters),
        MEMBER(at.cell.value),
        MEMBER(at.accessors.getter),
        MEMBER(type.ephemeron_table),
        MEMBER(type.name_to_index_table),
    };
    for (size_t i = 0; i < HF_COUNT(members); i++) {
        hf_layout *wrong = copy_of_learned();
        ((uint8_t *)wrong)[members[i].offset] += HF_WORD_BYTES;
        hf_error err = {0};
        if (hf_check_layout(wrong, &sample, &err) == HF_OK)
            fail_msg("a wrong %s passed", members[i].name);
        hf_free(wrong);
    }
}

static void a_layout_that_takes_weak_fields_for_strong_is_refused(void **state)
{
    hf_layout *wrong = copy_of_learned();
    for (size_t i = 0; i < wrong->field_count; i++)
        if (wrong->fields[i].edge_type == HF_EDGE_WEAK)
            wrong->fields[i].edge_type = HF_EDGE_INTERNAL;
    hf_error err = {0};
    assert_int_equal(hf_check_layout(wrong, &sample, &err), HF_USAGE);
    hf_free(wrong);
}

static void assert_cache_drops(hf_layout *unsound)
{
    hf_cache_layout(unsound);
    assert_null(hf_cached_layout(&learned->build_id));
    *unsound = *learned;
}

/* Whoever can write the cache can also give a file the right hash. */
static void the_cache_gives_no_layout_that_leads_outside_itself(void **state)
{
    hf_layout *layout = copy_of_learned();
    layout->types[layout->type.object].field_count = HF_FIELD_RULE_LIMIT;
    assert_cache_drops(layout);
    layout->fields[1].exception = 1;
    assert_cache_drops(layout);
    layout->fields[1].name = layout->name_count;
    assert_cache_drops(layout);
    layout->name_ends[layout->name_count - 1] = UINT16_MAX;
    assert_cache_drops(layout);
    layout->at.map.elements_kind.shift = 32;
    assert_cache_drops(layout);
    layout->type.map = HF_TYPE_LIMIT;
    assert_cache_drops(layout);

    hf_cache_layout(layout);
    hf_layout *kept = hf_cached_layout(&learned->build_id);
    assert_non_null(kept);
    assert_memory_equal(kept, learned, sizeof *kept);
    hf_free(kept);
    hf_free(layout);
}

static void the_cache_remembers_a_refusal_for_its_build_alone(void **state)
{
    const hf_build_id refused = {2, {1, 2}};
    const hf_build_id other = {2, {1, 3}};
    hf_cache_refusal(&refused, "it is odd");
    char *reason = hf_cached_refusal(&refused);
    assert_string_equal(reason, "it is odd");
    assert_null(hf_cached_refusal(&other));
    assert_null(hf_cached_layout(&refused));
    hf_free(reason);
}

/* A library whose one symbol is V8's size of a pointer. */
typedef struct {
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    Elf64_Shdr sections[2];
    Elf64_Sym symbol;
    char names[20];
    int32_t value;
} tiny_elf;

static tiny_elf tiny_library(int32_t value)
{
    return (tiny_elf){
        .header = {.e_ident = ELFMAG "\2\1",
                   .e_machine = EM_X86_64,
                   .e_phoff = offsetof(tiny_elf, segment),
                   .e_phnum = 1,
                   .e_shoff = offsetof(tiny_elf, sections),
                   .e_shnum = 2},
        .segment = {.p_type = PT_LOAD, .p_vaddr = 0x1000, .p_filesz = sizeof(tiny_elf)},
        .sections = {{.sh_type = SHT_DYNSYM,
                      .sh_offset = offsetof(tiny_elf, symbol),
                      .sh_size = sizeof(Elf64_Sym),
                      .sh_link = 1},
                     {.sh_type = SHT_STRTAB,
                      .sh_offset = offsetof(tiny_elf, names),
                      .sh_size = 20}},
        .symbol = {.st_shndx = 1, .st_value = 0x1000 + offsetof(tiny_elf, value)},
        .names = "v8dbg_TaggedSize",
        .value = value,
    };
}

static hf_binary binary_of(const void *bytes, size_t length)
{
    int file = memfd_create("binary", 0);
    assert_int_equal(write(file, bytes, length), length);
    hf_binary binary;
    hf_error err = {0};
    if (hf_binary_read(&binary, file, &err) != HF_OK)
        hf_binary_clear(&binary);
    close(file);
    return binary;
}

/* -1 if the bytes are refused, or do not have the constant. */
static int32_t tagged_size_in(const void *bytes, size_t length)
{
    hf_binary binary = binary_of(bytes, length);
    int32_t value = -1;
    (void)hf_binary_constant(&value, &binary, "Tagged*");
    hf_binary_clear(&binary);
    return value;
}

static void a_single_executable_application_is_known_by_its_note(void **state)
{
    struct {
        tiny_elf elf;
        struct {
            Elf64_Nhdr header;
            char name[16];
        } notes[2];
    } file = {tiny_library(8), {{{14, 0, 0}, "SOMETHING_ELSE"}, {{14, 0, 0}, "NODE_SEA_BLOB"}}};
    for (size_t count = 1; count <= 2; count++) {
        file.elf.segment = (Elf64_Phdr){
            .p_type = PT_NOTE, .p_offset = sizeof file.elf, .p_filesz = count * sizeof *file.notes};
        hf_binary binary = binary_of(&file, sizeof file);
        assert_int_equal(binary.has_application, count == 2);
        hf_binary_clear(&binary);
    }
}

static void a_binary_that_is_cut_short_gives_no_constant(void **state)
{
    tiny_elf file = tiny_library(4);
    assert_int_equal(tagged_size_in(&file, sizeof file), 4);
    for (size_t length = 0; length < sizeof file; length++)
        assert_int_equal(tagged_size_in(&file, length), -1);
}

/* The sanitizers watch this one. */
static void a_damaged_binary_is_read_safely(void **state)
{
    uint64_t seed = 1;
    int intact = 0;
    for (int i = 0; i < 3000; i++) {
        tiny_elf file = tiny_library(8);
        for (uint32_t changes = 1 + random_below(&seed, 4); changes--;)
            ((uint8_t *)&file)[random_below(&seed, sizeof file)] =
                (uint8_t)random_below(&seed, 256);
        intact += tagged_size_in(&file, sizeof file) == 8;
    }
    assert_in_range(intact, 300, 2700);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_learned_layout_passes_the_gate),
        cmocka_unit_test(a_layout_with_one_field_moved_is_refused),
        cmocka_unit_test(a_layout_that_takes_weak_fields_for_strong_is_refused),
        cmocka_unit_test(the_cache_gives_no_layout_that_leads_outside_itself),
        cmocka_unit_test(the_cache_remembers_a_refusal_for_its_build_alone),
        cmocka_unit_test(a_single_executable_application_is_known_by_its_note),
        cmocka_unit_test(a_binary_that_is_cut_short_gives_no_constant),
        cmocka_unit_test(a_damaged_binary_is_read_safely),
    };
    return cmocka_run_group_tests(tests, learn, forget);
}
