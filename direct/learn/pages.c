/* Learns the metadata of a page: the words that agree with where the sample's objects lie. */
#include "direct/learn/lesson.h"

/* The fields that we want are among the first of the metadata. */
enum { METADATA_BYTES = 16 * HF_WORD_BYTES };

/* A page's header, and the room after its one large object, are smaller than this. */
enum { MOST_SLACK_BYTES = 64 * 1024 };

/* A heap has about ten spaces, and a script fills at least the old, code and large ones. */
enum { FEWEST_SPACES = 3, MOST_SPACES = 12 };

typedef struct {
    uint64_t base, metadata;
    uint64_t objects_start, objects_end, object_bytes;
} page;

typedef struct {
    hf_sample *sample;
    HF_ARRAY(page) pages;
    uint64_t heap;
} search;

static void gather_pages(search *s)
{
    hf_map index_of = {0};
    for (uint32_t node = 0; node < s->sample->graph->node_count; node++) {
        const hf_sample_object *object = &s->sample->objects[node];
        if (!object->address || object->is_read_only)
            continue;
        uint64_t base = object->address - object->address % HF_PAGE_BYTES;
        if (!hf_map_has(&index_of, base)) {
            hf_map_put(&index_of, base, s->pages.count);
            HF_PUSH(&s->pages, (page){.base = base, .objects_start = UINT64_MAX});
        }
        page *p = &s->pages.items[hf_map_get(&index_of, base)];
        p->objects_start = HF_MIN(p->objects_start, object->address);
        p->objects_end = HF_MAX(p->objects_end, object->address + object->bytes);
        p->object_bytes += object->bytes;
    }
    hf_map_clear(&index_of);
}

static uint64_t field_of(search *s, size_t index, hf_offset offset)
{
    return hf_sample_word(s->sample, s->pages.items[index].metadata + offset);
}

static bool is_start(search *s, hf_offset offset)
{
    for (size_t i = 0; i < s->pages.count; i++) {
        uint64_t start = field_of(s, i, offset);
        if (start <= s->pages.items[i].base || start > s->pages.items[i].objects_start)
            return false;
    }
    return true;
}

static bool is_end(search *s, hf_offset offset)
{
    for (size_t i = 0; i < s->pages.count; i++) {
        const page *p = &s->pages.items[i];
        uint64_t end = field_of(s, i, offset);
        if (end < p->objects_end ||
            end > HF_MAX(p->base + HF_PAGE_BYTES, p->objects_end + MOST_SLACK_BYTES))
            return false;
    }
    return true;
}

static bool points_to_heap(search *s, uint64_t structure)
{
    for (uint64_t offset = 0; offset < METADATA_BYTES; offset += HF_WORD_BYTES)
        if (hf_sample_word(s->sample, structure + offset) == s->heap)
            return true;
    return false;
}

/* Pages share a few spaces, each of which knows the Heap. */
static bool is_owner(search *s, hf_offset offset)
{
    hf_map spaces = {0};
    size_t i = 0;
    for (; i < s->pages.count && points_to_heap(s, field_of(s, i, offset)); i++)
        hf_map_put(&spaces, field_of(s, i, offset), 0);
    bool fits = i == s->pages.count && spaces.count >= FEWEST_SPACES && spaces.count <= MOST_SPACES;
    hf_map_clear(&spaces);
    return fits;
}

/* After a full collection, it is exact on the pages where nothing has been allocated since. */
static bool is_allocated_bytes(search *s, hf_offset offset)
{
    size_t exact = 0;
    for (size_t i = 0; i < s->pages.count; i++)
        exact += field_of(s, i, offset) == s->pages.items[i].object_bytes;
    return exact > s->pages.count / 4;
}

static hf_fit fit_field(search *s, bool (*fits)(search *s, hf_offset offset))
{
    hf_fit fit = {0};
    for (int offset = 0; offset < METADATA_BYTES; offset += HF_WORD_BYTES)
        if (fits(s, (hf_offset)offset))
            hf_fit_offer(&fit, offset);
    return fit;
}

/* Every page points to the Heap, and so does the page's space. */
static bool is_heap(search *s, hf_offset offset)
{
    s->heap = field_of(s, 0, offset);
    for (size_t i = 1; i < s->pages.count; i++)
        if (field_of(s, i, offset) != s->heap)
            return false;
    const hf_mapping *mapping = hf_space_mapping_at(s->sample->space, s->heap);
    return mapping && mapping->is_writable && !mapping->is_file && fit_field(s, is_owner).is_found;
}

static bool finds_metadata(search *s, const hf_page_layout *layout)
{
    for (size_t i = 0; i < s->pages.count; i++) {
        page *p = &s->pages.items[i];
        p->metadata =
            layout->is_indirect ? hf_sample_word(s->sample, p->base + layout->pointer) : p->base;
    }
    return fit_field(s, is_start).is_found && fit_field(s, is_end).is_found &&
           fit_field(s, is_heap).is_found;
}

void hf_learn_pages(hf_lesson *lesson)
{
    search s = {.sample = &lesson->sample};
    gather_pages(&s);
    hf_page_layout *layout = &lesson->layout->page;
    if (!hf_lesson_require(lesson, s.pages.count > 0, "the pages"))
        return;

    if (!finds_metadata(&s, layout)) {
        hf_fit pointer = {0};
        layout->is_indirect = true;
        for (; layout->pointer < 4 * HF_WORD_BYTES; layout->pointer += HF_WORD_BYTES)
            if (finds_metadata(&s, layout))
                hf_fit_offer(&pointer, layout->pointer);
        layout->pointer = hf_lesson_offset(lesson, pointer, "a page's metadata");
        (void)finds_metadata(&s, layout);
    }
    layout->start = hf_lesson_offset(lesson, fit_field(&s, is_start), "a page's start");
    layout->end = hf_lesson_offset(lesson, fit_field(&s, is_end), "a page's end");
    layout->heap = hf_lesson_offset(lesson, fit_field(&s, is_heap), "a page's heap");
    lesson->heap = s.heap = field_of(&s, 0, layout->heap);
    layout->owner = hf_lesson_offset(lesson, fit_field(&s, is_owner), "a page's space");
    layout->allocated_bytes =
        hf_lesson_offset(lesson, fit_field(&s, is_allocated_bytes), "a page's bytes in use");
    hf_free(s.pages.items);
}
