#include "heapsnap/series/survey.h"

#include "base/machine.h"
#include "base/name_order.h"
#include "base/parallel.h"

#include <sys/stat.h>

static void digest_clear(hf_digest *digest)
{
    hf_fingerprint_clear(&digest->fingerprint);
    hf_free(digest->aged.counts.items);
    hf_free(digest->spare_room.items);
    hf_free(digest->lengths.items);
    hf_free(digest->realms.frames);
    hf_packed_tree_clear(&digest->owners);
    hf_heap_free(digest->heap);
}

static void drop_heap(hf_digest *digest)
{
    hf_heap_free(digest->heap);
    digest->heap = NULL;
}

static bool can_be_read_again(const char *path)
{
    struct stat info;
    return strcmp(path, "-") != 0 && stat(path, &info) == 0 && S_ISREG(info.st_mode);
}

static hf_sequence *sequence_of(hf_survey *survey, const hf_fingerprint *print)
{
    for (size_t i = survey->sequences.count; i-- > 0;)
        if (hf_share_ids(&HF_LAST(&survey->sequences.items[i].snapshots).fingerprint, print))
            return &survey->sequences.items[i];
    HF_PUSH(&survey->sequences, (hf_sequence){.same_process = true});
    return &HF_LAST(&survey->sequences);
}

static bool has_copy(const hf_sequence *sequence, const hf_fingerprint *print)
{
    for (size_t i = 0; i < sequence->snapshots.count; i++)
        if (sequence->snapshots.items[i].fingerprint.checksum == print->checksum)
            return true;
    return false;
}

static void drop_aged(hf_digest *digest)
{
    hf_free(digest->aged.counts.items);
    digest->aged = (hf_aged){0};
}

/* Only the newest is compared with later files, and only the one before it is asked for ages. */
static void insert_by_age(hf_sequence *sequence, hf_digest digest)
{
    HF_PUSH(&sequence->snapshots, digest);
    hf_digest *all = sequence->snapshots.items;
    size_t at = sequence->snapshots.count - 1;
    for (; at > 0 && all[at - 1].fingerprint.last_id > digest.fingerprint.last_id; at--) {
        all[at] = all[at - 1];
        sequence->reordered = true;
    }
    all[at] = digest;
    for (size_t i = 0; i + 1 < sequence->snapshots.count; i++) {
        drop_heap(&all[i]);
        hf_fingerprint_clear(&all[i].fingerprint);
        if (i + 2 < sequence->snapshots.count)
            drop_aged(&all[i]);
    }
}

static int64_t count_native_bytes(const hf_graph *graph)
{
    uint64_t bytes = graph->extra_native_bytes;
    for (uint32_t node = 0; node < graph->node_count; node++)
        if (graph->type[node] == HF_NODE_NATIVE)
            bytes += hf_wide_get(&graph->size, node);
    return (int64_t)bytes;
}

/* Takes over the digest's heap. */
static void add_snapshot(hf_survey *survey, hf_digest digest, bool is_last, unsigned needs)
{
    digest.total_bytes = (int64_t)digest.heap->graph->total_bytes;
    digest.native_bytes = count_native_bytes(digest.heap->graph);
    digest.fingerprint = hf_take_fingerprint(digest.heap->graph);
    hf_sequence *sequence = sequence_of(survey, &digest.fingerprint);
    if (has_copy(sequence, &digest.fingerprint)) {
        HF_PUSH(&survey->left_out, (hf_left_out){digest.path, HF_LEFT_OUT_COPY, NULL});
        digest_clear(&digest);
        return;
    }
    bool stays = is_last || !can_be_read_again(digest.path);
    hf_heap_need(digest.heap, HF_NEED_OWNERS | (stays ? needs : 0));
    digest.owners = hf_pack_tree(survey->pool, digest.heap->owners.profile);
    digest.spare_room = hf_find_spare_room(digest.heap);
    digest.lengths = hf_find_lengths(digest.heap);
    digest.realms = hf_take_realm_census(digest.heap);
    uint64_t older_id = 0;
    for (size_t i = 0; i < sequence->snapshots.count; i++)
        if (sequence->snapshots.items[i].fingerprint.last_id < digest.fingerprint.last_id)
            older_id = sequence->snapshots.items[i].fingerprint.last_id;
    if (older_id)
        digest.aged = hf_count_aged(digest.heap, older_id);
    if (!stays)
        drop_heap(&digest);
    insert_by_age(sequence, digest);
}

/* One file on its way into the survey. */
typedef struct {
    hf_survey *survey;
    hf_heap_reader reader;
    const char *path;
    bool is_last;
    hf_heap *heap;
    hf_status status;
    hf_error failure;
} arrival;

static void read_file(void *context)
{
    arrival *file = context;
    file->status = file->reader.read(&file->heap, file->reader.context, file->path, &file->failure);
}

static void digest_file(void *context)
{
    arrival *file = context;
    add_snapshot(file->survey, (hf_digest){.path = file->path, .heap = file->heap}, file->is_last,
                 file->reader.needs);
    file->heap = NULL;
}

/* Leaves the file its heap only if that is to be digested. */
static hf_status admit(arrival *file, hf_error *err)
{
    hf_survey *survey = file->survey;
    if (file->status == HF_MALFORMED || file->status == HF_TRUNCATED) {
        hf_error *kept = HF_NEW(hf_error, 1);
        *kept = file->failure;
        HF_PUSH(&survey->left_out, (hf_left_out){file->path, HF_LEFT_OUT_UNREADABLE, kept});
    } else if (file->status != HF_OK) {
        *err = file->failure;
        return file->status;
    } else if (!file->heap && survey->sequences.count) {
        hf_error_set(err, HF_USAGE, HF_NO_OFFSET,
                     "this is a profile, but an earlier file is a snapshot\n"
                     "Give only snapshots, or only profiles.");
        hf_error_in(err, file->path);
        return HF_USAGE;
    } else if (!file->heap) {
        survey->has_profiles = true;
    } else if (file->heap->graph->salvaged) {
        HF_PUSH(&survey->left_out,
                (hf_left_out){.path = file->path, .reason = HF_LEFT_OUT_NAMES_LOST});
        hf_heap_free(file->heap);
        file->heap = NULL;
    }
    return HF_OK;
}

/* Whether another graph, even a much larger one, surely fits in memory beside this one. */
static bool leaves_room(const hf_graph *graph)
{
    enum { NODE_BYTES = 64, EDGE_BYTES = 8, ONE_IN = 6 };
    return (uint64_t)graph->node_count * NODE_BYTES + (uint64_t)graph->edge_count * EDGE_BYTES <
           hf_machine_memory().bytes / ONE_IN;
}

/* Finding owners keeps one thread busy, so the others read the next file meanwhile. */
static void digest_and_read(arrival *previous, arrival *next)
{
    if (previous->heap && leaves_room(previous->heap->graph)) {
        hf_run_both((hf_job){digest_file, previous}, (hf_job){read_file, next});
        return;
    }
    if (previous->heap)
        digest_file(previous);
    read_file(next);
}

/*
 * Snapshots that are each alone of their process are a series if they are most of the files: one
 * from each night's run, say. Beside the series of a server they are its short-lived helpers'.
 */
static void gather_singles(hf_survey *survey)
{
    hf_sequence singles = {0};
    size_t kept = 0;
    size_t other_count = 0;
    for (size_t i = 0; i < survey->sequences.count; i++) {
        hf_sequence sequence = survey->sequences.items[i];
        if (sequence.snapshots.count > 1) {
            survey->sequences.items[kept++] = sequence;
            other_count += sequence.snapshots.count;
            continue;
        }
        HF_PUSH(&singles.snapshots, sequence.snapshots.items[0]);
        hf_free(sequence.snapshots.items);
    }
    survey->sequences.count = kept;
    if (singles.snapshots.count > HF_MAX(other_count, 1)) {
        HF_PUSH(&survey->sequences, singles);
        return;
    }
    for (size_t i = 0; i < singles.snapshots.count; i++) {
        hf_digest *digest = &singles.snapshots.items[i];
        HF_PUSH(&survey->left_out,
                (hf_left_out){.path = digest->path, .reason = HF_LEFT_OUT_ALONE});
        digest_clear(digest);
    }
    hf_free(singles.snapshots.items);
}

/* Where ids tell no order, the names' numbers are the best hint. */
static void order_by_name(hf_sequence *sequence)
{
    size_t count = sequence->snapshots.count;
    hf_digest *given = sequence->snapshots.items;
    const char **paths = HF_NEW(const char *, count);
    for (size_t i = 0; i < count; i++)
        paths[i] = given[i].path;
    uint32_t *order = hf_undo_shell_order(paths, count);
    if (order) {
        *sequence = (hf_sequence){.same_process = sequence->same_process, .reordered = true};
        for (size_t i = 0; i < count; i++)
            HF_PUSH(&sequence->snapshots, given[order[i]]);
        hf_free(given);
    }
    hf_free(order);
    hf_free(paths);
}

static void settle_order(hf_sequence *sequence)
{
    if (!hf_is_dated(sequence))
        order_by_name(sequence);
    for (size_t i = 0; i + 1 < sequence->snapshots.count; i++)
        drop_heap(&sequence->snapshots.items[i]);
}

hf_status hf_survey_files(hf_survey *out, const hf_names *paths, hf_heap_reader reader,
                          hf_error *err)
{
    *out = (hf_survey){.pool = HF_NEW_ZEROED(hf_tree_pool, 1)};
    hf_status status = HF_OK;
    arrival previous = {0};
    for (size_t i = 0; i < paths->count && status == HF_OK && !out->has_profiles; i++) {
        arrival next = {out, reader, paths->items[i], .is_last = i + 1 == paths->count};
        digest_and_read(&previous, &next);
        status = admit(&next, err);
        previous = next;
    }
    if (previous.heap)
        digest_file(&previous);
    gather_singles(out);
    for (size_t i = 0; i < out->sequences.count; i++)
        settle_order(&out->sequences.items[i]);
    return status;
}

void hf_survey_clear(hf_survey *survey)
{
    for (size_t i = 0; i < survey->sequences.count; i++) {
        hf_sequence *sequence = &survey->sequences.items[i];
        for (size_t j = 0; j < sequence->snapshots.count; j++)
            digest_clear(&sequence->snapshots.items[j]);
        hf_free(sequence->snapshots.items);
    }
    for (size_t i = 0; i < survey->left_out.count; i++)
        hf_free(survey->left_out.items[i].error);
    hf_free(survey->sequences.items);
    hf_free(survey->left_out.items);
    if (survey->pool)
        hf_tree_pool_clear(survey->pool);
    hf_free(survey->pool);
    *survey = (hf_survey){0};
}

static bool is_same_snapshot(const hf_heap *heap, const hf_digest *digest)
{
    hf_fingerprint print = hf_take_fingerprint(heap->graph);
    hf_fingerprint_clear(&print);
    return print.checksum == digest->fingerprint.checksum &&
           digest->owners.node_count == heap->owners.profile->node_count;
}

hf_status hf_read_heap_again(hf_heap **out, const hf_digest *digest, hf_heap_reader reader,
                             hf_error *err)
{
    hf_status status = reader.read(out, reader.context, digest->path, err);
    if (status != HF_OK)
        return status;
    if (*out)
        hf_heap_need(*out, HF_NEED_OWNERS | reader.needs);
    if (*out && is_same_snapshot(*out, digest))
        return HF_OK;
    hf_heap_free(*out);
    *out = NULL;
    hf_error_set(err, HF_IO, HF_NO_OFFSET, "the file changed while it was being read");
    hf_error_in(err, digest->path);
    return HF_IO;
}

hf_status hf_settle_aged(hf_sequence *sequence, hf_heap_reader reader, hf_error *err)
{
    size_t count = sequence->snapshots.count;
    hf_digest *digest = &sequence->snapshots.items[count - 2];
    uint64_t older_id = count > 2 ? digest[-1].fingerprint.last_id : 0;
    if (digest->aged.last_id == older_id)
        return HF_OK;
    drop_aged(digest);
    if (!can_be_read_again(digest->path))
        return HF_OK;
    hf_heap *heap = NULL;
    reader.needs = 0;
    hf_status status = hf_read_heap_again(&heap, digest, reader, err);
    if (status == HF_OK)
        digest->aged = hf_count_aged(heap, older_id);
    hf_heap_free(heap);
    return status;
}
