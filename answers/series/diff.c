/* `diff`: what changed between two snapshots, or two profiles. */
#include "answers/answers.h"
#include "answers/load/view.h"
#include "answers/output.h"
#include "answers/profiles/answers.h"
#include "heapsnap/compare/class_diff.h"
#include "heapsnap/compare/identity.h"
#include "heapsnap/series/holder_diff.h"

enum { OLD, NEW, SCREENFUL = 10 };

static const hf_column total_columns[] = {
    {"same_process", NULL, HF_COLUMN_BOOLEAN},
    {"delta_bytes", NULL, HF_COLUMN_BYTES_CHANGE},
    {"old_bytes", NULL, HF_COLUMN_BYTES},
    {"new_bytes", NULL, HF_COLUMN_BYTES},
};

/* What is kept of the two snapshots. */
typedef struct {
    int64_t total_bytes[2];
    hf_tree_pool pool;
    hf_packed_tree owners[2];
    hf_class_census *classes[2];
    bool same_ids;
} comparison;

static void keep(comparison *c, int side, hf_heap *heap)
{
    hf_heap_need(heap, HF_NEED_OWNERS | HF_NEED_CLASSES | HF_NEED_SIZES);
    c->total_bytes[side] = (int64_t)heap->graph->total_bytes;
    c->classes[side] = hf_take_class_census(heap);
    c->owners[side] = hf_pack_tree(&c->pool, heap->owners.profile);
}

static void describe(hf_document *out, const comparison *c, size_t limit)
{
    int64_t delta = c->total_bytes[NEW] - c->total_bytes[OLD];
    hf_document_say(out, HF_PART_HEADLINE, "%s: from %s to %s",
                    hf_signed_text(delta, hf_bytes_text(delta)).text,
                    hf_bytes_text(c->total_bytes[OLD]).text,
                    hf_bytes_text(c->total_bytes[NEW]).text);
    if (!c->same_ids)
        hf_document_say(
            out, HF_PART_LINE,
            "The ids differ (another process, or a restarted inspector), so only paths and classes are compared.");
    hf_document_fields(out, NULL, total_columns, HF_COUNT(total_columns),
                       (hf_cell[]){hf_cell_integer(c->same_ids), hf_cell_integer(delta),
                                   hf_cell_integer(c->total_bytes[OLD]),
                                   hf_cell_integer(c->total_bytes[NEW])},
                       HF_UNIT_BYTES);
    hf_history history = hf_history_new(c->owners, 2, c->same_ids);
    hf_document_table(out, "holders", "By holder", hf_holder_diff_table(&history, limit));
    hf_document_table(out, "classes", "By class",
                      hf_class_diff_table(c->classes[OLD], c->classes[NEW], c->same_ids, limit));
    hf_history_clear(&history);
}

/* The newer comes first, since the older one's plain objects are named by its labels. */
static hf_status diff_heaps(hf_document *out, const hf_request *request, hf_input *newer,
                            hf_error *err)
{
    comparison c = {0};
    keep(&c, NEW, newer->heap);
    hf_fingerprint fingerprint = hf_take_fingerprint(newer->heap->graph);
    hf_shape_labels labels = newer->heap->classes->labels;
    newer->heap->classes->labels = (hf_shape_labels){0};
    hf_input_clear(newer);

    hf_heap *older = NULL;
    hf_status status = hf_input_read_heap(&older, request, request->files.items[OLD], err);
    if (status == HF_OK) {
        older->borrowed_labels = &labels;
        hf_fingerprint old_fingerprint = hf_take_fingerprint(older->graph);
        c.same_ids = hf_share_ids(&old_fingerprint, &fingerprint);
        hf_fingerprint_clear(&old_fingerprint);
        keep(&c, OLD, older);
        describe(out, &c, hf_row_limit(request, SCREENFUL));
    }
    hf_heap_free(older);
    hf_shape_labels_clear(&labels);
    hf_fingerprint_clear(&fingerprint);
    for (int side = OLD; side <= NEW; side++) {
        hf_packed_tree_clear(&c.owners[side]);
        hf_class_census_free(c.classes[side]);
    }
    hf_tree_pool_clear(&c.pool);
    return status;
}

static hf_status diff_profiles(hf_document *out, const hf_request *request, const hf_profile *newer,
                               hf_error *err)
{
    hf_input older;
    hf_status status = hf_input_read(&older, request, request->files.items[OLD], err);
    if (older.heap)
        status =
            hf_fail(err, HF_USAGE, HF_NO_OFFSET, "a snapshot cannot be compared with a profile");
    else if (older.profile)
        status = hf_profile_diff(out, request, older.profile, newer, err);
    hf_input_clear(&older);
    return status;
}

hf_status hf_answer_diff(hf_answer *out, const hf_request *request, hf_error *err)
{
    hf_input newer;
    hf_status status = hf_input_read(&newer, request, request->files.items[NEW], err);
    if (newer.heap)
        status = diff_heaps(&out->document, request, &newer, err);
    else if (newer.profile)
        status = diff_profiles(&out->document, request, newer.profile, err);
    hf_input_clear(&newer);
    return status;
}
