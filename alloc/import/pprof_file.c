#include "alloc/import/pprof_file.h"

#include "alloc/import.h"
#include "alloc/import/protobuf.h"
#include "base/limits.h"

enum { MOST_INLINED = 1000 };

static void records_clear(hf_pprof_records *records)
{
    hf_free(records->all.items);
    hf_map_clear(&records->indexes);
}

void hf_pprof_file_clear(hf_pprof_file *file)
{
    records_clear(&file->types);
    records_clear(&file->mappings);
    records_clear(&file->locations);
    records_clear(&file->lines);
    records_clear(&file->functions);
    hf_unnamed_clear(&file->samples);
    hf_strings_clear(&file->strings);
    hf_free(file->stack.items);
    hf_free(file->values.items);
}

const hf_pprof_record *hf_pprof_find(const hf_pprof_records *records, uint64_t id)
{
    /* Ids start at 1, so one less is never the key that a map cannot hold. */
    uint32_t index = id ? hf_map_index(&records->indexes, id - 1) : HF_NONE;
    return index == HF_NONE ? NULL : &records->all.items[index];
}

static bool add_record(hf_pprof_records *records, hf_text message, bool has_id)
{
    hf_pprof_record record = {0};
    if (!hf_read_numbers(record.at, HF_COUNT(record.at), message))
        return false;
    if (has_id && record.at[HF_PPROF_ID])
        hf_map_put(&records->indexes, record.at[HF_PPROF_ID] - 1, records->all.count);
    HF_PUSH(&records->all, record);
    return true;
}

static bool add_location(hf_pprof_file *file, hf_text message)
{
    if (!add_record(&file->locations, message, true))
        return false;
    hf_pprof_record *location = &HF_LAST(&file->locations.all);
    location->first_line = file->lines.all.count;
    for (hf_field field; hf_take_field(&field, &message);)
        if (field.number == HF_PPROF_LOCATION_LINE && !add_record(&file->lines, field.bytes, false))
            return false;
    location->end_line = file->lines.all.count;
    return location->end_line - location->first_line <= MOST_INLINED;
}

/* Repeated numbers may be packed or not. */
static bool read_sample(hf_pprof_file *file, hf_text message)
{
    file->stack.count = file->values.count = 0;
    for (hf_field field; message.length;) {
        if (!hf_take_field(&field, &message))
            return false;
        if (field.number != HF_PPROF_SAMPLE_LOCATIONS && field.number != HF_PPROF_SAMPLE_VALUES)
            continue;
        __typeof__(file->stack) *numbers =
            field.number == HF_PPROF_SAMPLE_LOCATIONS ? &file->stack : &file->values;
        if (!field.has_bytes)
            HF_PUSH(numbers, field.value);
        while (field.bytes.length) {
            if (!hf_take_varint(&field.value, &field.bytes))
                return false;
            HF_PUSH(numbers, field.value);
        }
    }
    return file->values.count <= HF_MAX_METRICS;
}

static bool add_sample(hf_pprof_file *file, hf_text message)
{
    if (!read_sample(file, message))
        return false;
    hf_profile *tree = file->samples.tree;
    file->values_differ |=
        !file->values.count || (tree->metrics.count && tree->metrics.count != file->values.count);
    uint32_t node = HF_ROOT;
    for (size_t i = file->stack.count; i-- > 0;)
        node = hf_unnamed_child(&file->samples, node, file->stack.items[i]);
    for (uint32_t i = 0; i < file->values.count; i++) {
        if (i == tree->metrics.count)
            hf_profile_add_metric(tree, hf_text_of(hf_count_text(i).text), (hf_unit){0});
        hf_profile_add(tree, i, node, (int64_t)file->values.items[i]);
    }
    return true;
}

static bool add_field(hf_pprof_file *file, hf_field field)
{
    switch (field.number) {
    case HF_PPROF_SAMPLE_TYPE:
        return add_record(&file->types, field.bytes, false);
    case HF_PPROF_SAMPLE:
        return add_sample(file, field.bytes);
    case HF_PPROF_MAPPING:
        return add_record(&file->mappings, field.bytes, true);
    case HF_PPROF_LOCATION:
        return add_location(file, field.bytes);
    case HF_PPROF_FUNCTION:
        return add_record(&file->functions, field.bytes, true);
    case HF_PPROF_STRING:
        hf_strings_append(&file->strings, field.bytes);
        return true;
    case HF_PPROF_DROP_FRAMES:
        file->drop_frames = field.value;
        return true;
    case HF_PPROF_KEEP_FRAMES:
        file->keep_frames = field.value;
        return true;
    case HF_PPROF_DEFAULT_TYPE:
        file->default_type = field.value;
        return true;
    default:
        return true;
    }
}

static hf_status refuse(hf_source *in, hf_status status, hf_error *err)
{
    if (hf_source_status(in, err) != HF_OK)
        return err->status;
    if (status == HF_TRUNCATED)
        return hf_fail(err, HF_TRUNCATED, hf_source_offset(in),
                       "this pprof file is truncated, and its names come last\nCopy it again.");
    return hf_fail(err, HF_MALFORMED, hf_source_offset(in),
                   "this is not a valid pprof message\n"
                   "A copy in text mode, or PowerShell's >, damages binary files.");
}

hf_status hf_pprof_file_read(hf_pprof_file *out, hf_source *in, hf_error *err)
{
    *out = (hf_pprof_file){.samples = hf_unnamed_new()};
    for (hf_text bytes; (bytes = hf_source_peek(in, HF_FIELD_START_BYTES)).length;) {
        hf_text rest = bytes;
        hf_field field;
        if (!hf_take_field_start(&field, &rest))
            return refuse(in, rest.length ? HF_MALFORMED : HF_TRUNCATED, err);
        uint64_t length = field.has_bytes ? field.value : 0;
        if (length > HF_MAX_TOKEN_BYTES)
            return refuse(in, HF_MALFORMED, err);
        size_t size = bytes.length - rest.length + (size_t)length;
        rest = hf_source_peek(in, size);
        if (!hf_take_field(&field, &rest))
            return refuse(in, HF_TRUNCATED, err);
        if (!add_field(out, field))
            return refuse(in, HF_MALFORMED, err);
        hf_source_skip(in, size);
    }
    return hf_source_status(in, err);
}
