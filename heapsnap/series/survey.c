#include "heapsnap/series/survey.h"

#include "base/name_order.h"

#include <sys/stat.h>

static void digest_clear(hf_digest *digest)
{
    hf_fingerprint_clear(&digest->fingerprint);
    hf_profile_free(digest->owners);
    hf_heap_free(digest->heap);
}

static void drop_heap(hf_digest *digest)
{
    if (!digest->heap)
        return;
    digest->owners = hf_heap_take_owners(digest->heap);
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
    for (size_t i = 0; i + 1 < sequence->snapshots.count; i++)
        drop_heap(&all[i]);
}

/* Takes over the digest's heap. */
static void add_snapshot(hf_survey *survey, hf_digest digest, bool is_last, unsigned needs)
{
    digest.total_bytes = (int64_t)digest.heap->graph->total_bytes;
    digest.fingerprint = hf_take_fingerprint(digest.heap->graph);
    hf_sequence *sequence = sequence_of(survey, &digest.fingerprint);
    if (has_copy(sequence, &digest.fingerprint)) {
        HF_PUSH(&survey->left_out, (hf_left_out){digest.path, HF_LEFT_OUT_COPY, NULL});
        digest_clear(&digest);
        return;
    }
    bool stays = is_last || !can_be_read_again(digest.path);
    hf_heap_need(digest.heap, HF_NEED_OWNERS | (stays ? needs : 0));
    if (!stays)
        drop_heap(&digest);
    insert_by_age(sequence, digest);
}

static hf_status add_file(hf_survey *survey, const hf_names *paths, size_t position,
                          hf_heap_reader reader, hf_error *err)
{
    hf_digest digest = {.path = paths->items[position]};
    hf_error failure = {0};
    hf_status status = reader.read(&digest.heap, reader.context, digest.path, &failure);
    if (status == HF_MALFORMED || status == HF_TRUNCATED) {
        hf_error *kept = HF_NEW(hf_error, 1);
        *kept = failure;
        HF_PUSH(&survey->left_out, (hf_left_out){digest.path, HF_LEFT_OUT_UNREADABLE, kept});
    } else if (status != HF_OK) {
        *err = failure;
        return status;
    } else if (!digest.heap && survey->sequences.count) {
        hf_error_set(err, HF_USAGE, HF_NO_OFFSET,
                     "this is a profile, but an earlier file is a snapshot\n"
                     "Give only snapshots, or only profiles.");
        hf_error_in(err, digest.path);
        return HF_USAGE;
    } else if (!digest.heap) {
        survey->has_profiles = true;
    } else if (digest.heap->graph->salvaged) {
        HF_PUSH(&survey->left_out,
                (hf_left_out){.path = digest.path, .reason = HF_LEFT_OUT_NAMES_LOST});
        hf_heap_free(digest.heap);
    } else {
        add_snapshot(survey, digest, position + 1 == paths->count, reader.needs);
    }
    return HF_OK;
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
    *out = (hf_survey){0};
    hf_status status = HF_OK;
    for (size_t i = 0; i < paths->count && status == HF_OK && !out->has_profiles; i++)
        status = add_file(out, paths, i, reader, err);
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
    *survey = (hf_survey){0};
}

hf_status hf_read_heap_again(hf_heap **out, const char *path, hf_heap_reader reader, hf_error *err)
{
    hf_status status = reader.read(out, reader.context, path, err);
    if (*out) {
        hf_heap_need(*out, HF_NEED_OWNERS | reader.needs);
    } else if (status == HF_OK) {
        status = hf_fail(err, HF_IO, HF_NO_OFFSET, "the file changed while it was being read");
        hf_error_in(err, path);
    }
    return status;
}
