/*
 * What the gate measures, as one tree of names that mean the same in every process. A snapshot, a
 * profile and a baseline file each become a tally.
 */
#ifndef HF_GATE_TALLY_H
#define HF_GATE_TALLY_H

#include "alloc/profile.h"

/* Together these keep every sum of a baseline's sizes within 63 bits. */
#define HF_MAX_GATE_BYTES INT64_C(10000000000000)
enum { HF_MAX_BASELINE_ITEMS = 100000 };

typedef enum {
    HF_ITEM_TOTAL,
    HF_ITEM_GROUP,
    HF_ITEM_PACKAGE,
    HF_ITEM_FILE,
    HF_ITEM_HOLDER, /* in a profile, an allocation site */
    HF_ITEM_CLASS,
    HF_ITEM_CATEGORY,
} hf_item_type;

/* The group at the top of an item's path. Only the first two add up to the total. */
typedef enum {
    HF_AREA_APP,
    HF_AREA_LIBRARY, /* packages and the runtime */
    HF_AREA_ENGINE,
    HF_AREA_CLASSES,
    HF_AREA_CATEGORIES,
    HF_AREA_BUNDLES, /* each is the sum of its sources, for the rules that name it */
    HF_AREA_COUNT,
} hf_area;

/* A baseline leaves small items out, with a threshold for each of these. */
typedef enum { HF_DETAIL_APP, HF_DETAIL_LIBRARY, HF_DETAIL_CLASSES, HF_DETAIL_COUNT } hf_detail;

/* The least and the most of several runs. */
typedef struct {
    int64_t low, high;
} hf_band;

typedef struct {
    hf_item_type type;
    hf_area area;
    hf_band bytes;       /* with its descendants' */
    int64_t count;       /* of the objects that it names; the most of any run */
    uint64_t example_id; /* one of those, in the snapshot that was measured; or 0 */
} hf_item;

/* Two items: a bundle, and a file whose bytes are in it. */
typedef struct {
    uint32_t bundle, file;
} hf_bundled_file;

typedef struct {
    bool is_profile;
    bool is_version_1; /* see gate/translate.h */
    HF_ARRAY(hf_bundled_file) bundled;
    int64_t run_count;
    char v8_version[32];  /* empty if unknown */
    int64_t sample_bytes; /* what one sample of a profile weighs; 0 for a snapshot */
    int64_t unlisted_bytes[HF_DETAIL_COUNT]; /* the most that a missing item can have had */
    hf_profile *tree;                        /* frames alone; siblings differ in their names */
    HF_ARRAY(hf_item) items;                 /* per node of the tree */

    /* Private. */
    hf_strings names;
    hf_map children;
    hf_sink text;
} hf_tally;

/* A tally of one run, with only its root, which is the total. */
hf_tally *hf_tally_new(bool is_profile);
void hf_tally_free(hf_tally *tally);

/* The child with this frame's name, added if it is new. The texts must not be the tally's. */
uint32_t hf_tally_child(hf_tally *tally, uint32_t parent, hf_frame frame);
uint32_t hf_tally_group(hf_tally *tally, hf_frame_type type);

/* The child of this name, or HF_NONE, as for parent HF_NONE. */
uint32_t hf_tally_find(const hf_tally *tally, uint32_t parent, hf_text name);

/* Adds the files whose bytes are in the item, if that is a bundle. */
void hf_add_files_in_bundle(hf_indexes *files, const hf_tally *tally, uint32_t item);

/* Gives a holder the place in the source of another frame of its name. */
void hf_tally_relocate(hf_tally *tally, uint32_t item, hf_frame namesake);

/* The group at the top of an area that is no part of the total. */
hf_frame hf_area_frame(hf_area area);

static inline hf_frame hf_item_frame(const hf_tally *tally, uint32_t item)
{
    return hf_profile_node_frame(tally->tree, item);
}

static inline bool hf_item_is_held(hf_item item)
{
    return item.area <= HF_AREA_ENGINE;
}

static inline bool hf_item_is_app_file(hf_item item)
{
    return item.type == HF_ITEM_FILE && item.area == HF_AREA_APP;
}

hf_detail hf_item_detail(hf_item item);

/* A class such as "{id, name}". Which of them exist depends on the heap, and keys may be data. */
bool hf_is_shape_name(hf_text name);

#endif
