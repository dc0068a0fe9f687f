#include "alloc/symbols.h"

#include "alloc/elf.h"
#include "alloc/import/names.h"
#include "base/path.h"
#include "base/sort.h"
#include "base/spawn.h"

#include <inttypes.h>
#include <sys/stat.h>

enum { LARGEST_PAGE = 64 << 10 };

typedef struct {
    uint64_t start, end, offset;
    uint32_t path;
} mapping;

typedef struct {
    uint64_t address;
    uint32_t mapping;                /* or HF_NONE */
    uint32_t first_frame, end_frame; /* in `frames`, innermost first */
} request;

struct hf_symbols {
    hf_strings paths;
    HF_ARRAY(mapping) mappings;
    hf_code_map mapped;
    HF_ARRAY(request) requests;
    hf_indexes frames;
};

/* The requests that lie in one file, and the file that will name them. */
typedef struct {
    hf_symbols *symbols;
    hf_profile *profile;
    const uint32_t *requests;
    size_t count;
    const char *file;
    bool is_given; /* by the user, rather than found at the path in the profile */
} batch;

hf_symbols *hf_symbols_new(void)
{
    return HF_NEW_ZEROED(hf_symbols, 1);
}

void hf_symbols_free(hf_symbols *symbols)
{
    if (!symbols)
        return;
    hf_strings_clear(&symbols->paths);
    hf_code_map_clear(&symbols->mapped);
    hf_free(symbols->mappings.items);
    hf_free(symbols->requests.items);
    hf_free(symbols->frames.items);
    hf_free(symbols);
}

void hf_symbols_map(hf_symbols *symbols, uint64_t start, uint64_t end, uint64_t offset,
                    hf_text path)
{
    if (end <= start || !path.length)
        return;
    hf_code_map_add(&symbols->mapped,
                    (hf_code_range){start, end - start, (uint32_t)symbols->mappings.count});
    HF_PUSH(&symbols->mappings,
            (mapping){start, end, offset, hf_strings_intern(&symbols->paths, path)});
}

uint32_t hf_symbols_request(hf_symbols *symbols, uint64_t address)
{
    HF_PUSH(&symbols->requests, (request){.address = address});
    return (uint32_t)symbols->requests.count - 1;
}

void hf_symbols_frames(const hf_symbols *symbols, uint32_t number, hf_indexes *frames)
{
    for (uint32_t i = symbols->requests.items[number].end_frame;
         i-- > symbols->requests.items[number].first_frame;)
        HF_PUSH(frames, symbols->frames.items[i]);
}

static uint64_t offset_in_file(const hf_symbols *symbols, request r)
{
    mapping m = symbols->mappings.items[r.mapping];
    return r.address - m.start + m.offset;
}

/* Profiles hold no build id, but another build seldom has code of the same size. */
static bool fills(hf_segment code, mapping m)
{
    uint64_t used = code.offset + code.size - m.offset;
    uint64_t size = m.end - m.start;
    uint64_t page = (m.start | m.end) % LARGEST_PAGE ? 16 << 10 : LARGEST_PAGE;
    return code.offset >= m.offset && code.offset - m.offset < page && used <= size &&
           size - used < page;
}

/* Writes each address as the file's symbols have it. False if the file fits no mapping. */
static bool write_addresses(hf_sink *sink, const batch *b, const hf_segments *code)
{
    bool fits = false;
    for (size_t i = 0; i < b->count; i++) {
        request r = b->symbols->requests.items[b->requests[i]];
        uint64_t offset = offset_in_file(b->symbols, r);
        uint64_t address = 0;
        for (const hf_segment *s = code->items; s < code->items + code->count; s++) {
            if (offset - s->offset >= s->size)
                continue;
            address = offset - s->offset + s->address;
            fits |= fills(*s, b->symbols->mappings.items[r.mapping]);
        }
        hf_sink_printf(sink, "0x%" PRIx64 "\n", address);
    }
    return fits;
}

/* Each answer is its address, and then a name and a "file:line" for each frame. */
static void read_answers(const batch *b, hf_source *in, bool trusts_bare_names)
{
    hf_indexes *frames = &b->symbols->frames;
    request *answered = NULL;
    hf_sink name = {0};
    size_t next = 0;
    for (hf_text line; hf_source_line(in, &line);) {
        if (hf_text_starts(line, "0x") && next < b->count) {
            answered = &b->symbols->requests.items[b->requests[next++]];
            answered->first_frame = answered->end_frame = (uint32_t)frames->count;
            continue;
        }
        hf_write_native_name(hf_sink_reset(&name), line);
        if (!answered || !hf_source_line(in, &line))
            break;
        hf_text file = hf_text_take(line, hf_text_find_last(line, hf_text_of(":")));
        file.length = hf_text_is(file, "??") ? 0 : file.length;
        hf_frame frame = {hf_sink_contents(&name), file, .kind = HF_KIND_NATIVE_CODE};
        if (hf_text_is(frame.name, "??") || (!file.length && !trusts_bare_names))
            continue;
        HF_PUSH(frames, hf_profile_intern(b->profile, frame));
        answered->end_frame++;
    }
    hf_sink_free(&name);
}

static hf_status run_symbolizer(const batch *b, hf_text addresses, hf_error *err)
{
    const char *const programs[][9] = {
        {"llvm-symbolizer", "--output-style=GNU", "-a", "-f", "-i", "-C", "-e", b->file, NULL},
        {"addr2line", "-a", "-f", "-i", "-C", "-e", b->file, NULL},
    };
    for (size_t i = 0; i < HF_COUNT(programs); i++) {
        hf_child *child = NULL;
        hf_source *input = hf_source_from_memory(addresses, 0);
        hf_status status = hf_child_start(&child, programs[i], input, err);
        hf_source_close(input);
        if (status != HF_OK)
            return status;
        if (!child)
            continue;
        /* In a stripped library, addr2line gives the nearest exported name, which is wrong. */
        read_answers(b, hf_child_output(child), i == 0 || b->is_given);
        return hf_child_finish(child, err);
    }
    return hf_fail(err, HF_IO, HF_NO_OFFSET,
                   "--binary needs llvm-symbolizer or addr2line, and neither is on PATH\n"
                   "Install llvm or binutils.");
}

static hf_status name_batch(const batch *b, const hf_import_options *options, hf_error *err)
{
    struct stat info;
    if (!b->is_given && (b->file[0] != '/' || !hf_path_is_safe_to_open(b->file) ||
                         stat(b->file, &info) != 0 || !S_ISREG(info.st_mode)))
        return HF_OK;
    hf_segments code;
    hf_sink addresses = {0};
    hf_status status = hf_elf_code_segments(&code, b->file, err);
    bool fits = status == HF_OK && write_addresses(&addresses, b, &code);
    if (status == HF_OK && b->is_given && !fits)
        hf_import_warn(options, "%s may not be the build that was profiled, so names may be wrong",
                       b->file);
    if (status == HF_OK && (fits || b->is_given))
        status = run_symbolizer(b, hf_sink_contents(&addresses), err);
    hf_sink_free(&addresses);
    hf_free(code.items);
    if (status != HF_OK && b->is_given)
        hf_error_in(err, b->file);
    return b->is_given ? status : HF_OK;
}

/* A binary stands for the mapped file of its name, or else for the program, which is first. */
static uint32_t path_replaced_by(const hf_symbols *symbols, const char *binary)
{
    uint32_t program = HF_NONE;
    for (uint32_t i = 0; i < hf_strings_count(&symbols->paths); i++) {
        hf_text name = hf_base_name(hf_strings_get(&symbols->paths, i));
        if (hf_text_equal(name, hf_base_name(hf_text_of(binary))))
            return i;
        if (program == HF_NONE && !hf_text_contains(name, ".so") && !hf_text_starts(name, "["))
            program = i;
    }
    return program;
}

static uint32_t path_of(const hf_symbols *symbols, uint32_t number)
{
    uint32_t found = symbols->requests.items[number].mapping;
    return found == HF_NONE ? HF_NONE : symbols->mappings.items[found].path;
}

static int by_path(const void *context, uint32_t a, uint32_t b)
{
    return HF_ORDER(path_of(context, a), path_of(context, b));
}

static hf_status name_from_files(hf_symbols *symbols, hf_profile *profile,
                                 const hf_import_options *options, hf_error *err)
{
    uint32_t *given = hf_new_indexes(hf_strings_count(&symbols->paths));
    for (uint32_t i = 0; i < options->binary_count; i++) {
        uint32_t path = path_replaced_by(symbols, options->binaries[i]);
        if (path != HF_NONE && given[path] == HF_NONE)
            given[path] = i;
        else
            hf_import_warn(options, "its memory map has no place for %s", options->binaries[i]);
    }
    size_t count = symbols->requests.count;
    uint32_t *order = hf_sorted_range(count, by_path, symbols);
    hf_status status = HF_OK;
    for (size_t first = 0; first < count && status == HF_OK;) {
        uint32_t path = path_of(symbols, order[first]);
        if (path == HF_NONE)
            break;
        char *recorded = hf_text_copy(hf_strings_get(&symbols->paths, path));
        batch b = {symbols, profile, order + first, 0, recorded, given[path] != HF_NONE};
        b.file = b.is_given ? options->binaries[given[path]] : recorded;
        for (; first < count && path_of(symbols, order[first]) == path; first++)
            b.count++;
        status = name_batch(&b, options, err);
        hf_free(recorded);
    }
    hf_free(order);
    hf_free(given);
    return status;
}

static void name_by_offset(hf_symbols *symbols, hf_profile *profile, uint32_t index)
{
    request *r = &symbols->requests.items[index];
    hf_text file = {0};
    if (r->mapping != HF_NONE)
        file = hf_base_name(hf_strings_get(&symbols->paths, path_of(symbols, index)));
    char *name = hf_format("%.*s%s0x%" PRIx64, HF_TEXT_ARGS(file), file.length ? "+" : "",
                           file.length ? offset_in_file(symbols, *r) : r->address);
    r->first_frame = (uint32_t)symbols->frames.count;
    r->end_frame = r->first_frame + 1;
    HF_PUSH(&symbols->frames, hf_intern_name(profile, hf_text_of(name), HF_KIND_NATIVE_CODE));
    hf_free(name);
}

hf_status hf_symbols_resolve(hf_symbols *symbols, hf_profile *profile,
                             const hf_import_options *options, hf_error *err)
{
    request *requests = symbols->requests.items;
    for (size_t i = 0; i < symbols->requests.count; i++)
        requests[i].mapping = hf_code_map_find(&symbols->mapped, requests[i].address).value;
    hf_status status = HF_OK;
    if (options->binary_count && symbols->requests.count)
        status = name_from_files(symbols, profile, options, err);
    for (uint32_t i = 0; i < symbols->requests.count; i++)
        if (requests[i].first_frame == requests[i].end_frame)
            name_by_offset(symbols, profile, i);
    return status;
}
