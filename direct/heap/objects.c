#include "direct/heap/objects.h"

const uint8_t hf_no_bytes[HF_FIELD_REACH];

hf_objects hf_objects_of(const hf_found_heap *heap, const hf_space *space, const hf_layout *layout)
{
    enum { SLOTS_A_PAGE = 8 }; /* every pointer is looked up, so few should take a second probe */
    hf_objects objects = {layout, space, HF_NEW_ZEROED(hf_page, heap->pages.count),
                          heap->pages.count, .slot_bits = 1};
    while ((size_t)1 << objects.slot_bits < objects.page_count * SLOTS_A_PAGE)
        objects.slot_bits++;
    size_t slot_count = (size_t)1 << objects.slot_bits;
    objects.slots = HF_NEW_ZEROED(hf_page *, slot_count);
    for (size_t i = 0; i < objects.page_count; i++) {
        objects.pages[i].header = heap->pages.items[i];
        size_t slot = hf_page_slot(&objects, heap->pages.items[i].base);
        while (objects.slots[slot])
            slot = (slot + 1) % slot_count;
        objects.slots[slot] = &objects.pages[i];
    }
    return objects;
}

void hf_objects_clear(hf_objects *objects)
{
    hf_free(objects->pages);
    hf_free(objects->slots);
    *objects = (hf_objects){0};
}

uint64_t hf_distance_to_next(const hf_objects *objects, hf_object object)
{
    uint64_t room = hf_room_of(object) / HF_WORD_BYTES * HF_WORD_BYTES;
    uint64_t bytes = HF_WORD_BYTES;
    while (bytes < room && !hf_map_at(objects, hf_load64(object.bytes + bytes)))
        bytes += HF_WORD_BYTES;
    return bytes;
}

uint64_t hf_number_objects(hf_objects *objects, uint32_t first)
{
    uint64_t next = first;
    for (hf_page *page = objects->pages; page < objects->pages + objects->page_count; page++) {
        page->first_node = (uint32_t)next;
        for (size_t i = 0; i < HF_MARK_WORDS; i++) {
            page->marks_before[i] = (uint16_t)page->node_count;
            page->node_count += (uint32_t)__builtin_popcountll(page->marks[i]);
        }
        next += page->node_count;
    }
    return next;
}
