/* `objects`: single objects, by retained size. */
#include "heapsnap/queries/objects.h"
#include "answers/answers.h"
#include "answers/inspect/selection.h"
#include "answers/load/session.h"
#include "answers/output.h"
#include "answers/suggest.h"
#include "heapsnap/queries/fields.h"

enum { SCREENFUL = 20 };

static hf_status check_fields(const hf_names *fields, hf_error *err)
{
    for (size_t i = 0; i < fields->count; i++)
        if (!hf_is_field_path(hf_text_of(fields->items[i])))
            return hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                           "--field takes a path such as .url or .req.headers[0], not '%s'",
                           fields->items[i]);
    return HF_OK;
}

static void warn_of_empty_fields(const hf_request *request, const hf_table *objects)
{
    for (size_t column = 0; objects->row_count && column < objects->column_count; column++) {
        const char *key = objects->columns[column].key;
        if (!key || key[0] != '.')
            continue;
        size_t row = 0;
        while (row < objects->row_count && !hf_table_row(objects, row)[column].present)
            row++;
        if (row == objects->row_count)
            hf_warn(request->warnings,
                    "none of these objects has %s; a snapshot may leave out small integers", key);
    }
}

static void describe(hf_document *out, const hf_request *request, hf_heap *heap,
                     const hf_bits *among)
{
    const char *path = request->files.items[0];
    const hf_objects_request *wanted = &request->objects;
    hf_object_filter filter = {wanted->class_name, wanted->name.pattern, wanted->only_detached,
                               among};
    hf_table *objects =
        hf_object_table(heap, filter, &wanted->fields, hf_row_limit(request, SCREENFUL));
    warn_of_empty_fields(request, objects);
    hf_document_table(out, "objects", "", objects);
    if (filter.class_name && strcmp(filter.class_name, "Object") == 0)
        hf_document_say(out, HF_PART_LINE,
                        "This includes the plain objects that `summary` lists by their properties, "
                        "as in {id, name}.");
    if (objects->row_count == 0) {
        hf_document_say(out, HF_PART_PARAGRAPH, "No object matches.");
    } else if (filter.detached) {
        hf_document_say(out, HF_PART_PARAGRAPH, "To see the JavaScript that holds them:");
        hf_suggest(out, request, "why", path, hf_text_of("Detached"));
    } else if (among || filter.class_name || filter.name) {
        hf_cell id = hf_table_cell(objects, 0, "id");
        hf_suggest_for_id(out, request, "To look inside the largest:", "show",
                          (uint64_t)id.integer);
    }
}

hf_status hf_answer_objects(hf_answer *out, const hf_request *request, hf_error *err)
{
    hf_bits *among = NULL;
    hf_status status = check_fields(&request->objects.fields, err);
    if (status == HF_OK)
        status = hf_input_borrow_heap(&out->input, request, request->files.items[0], err);
    if (status == HF_OK)
        status = hf_select_objects(&among, request, out->input.heap, err);
    if (status == HF_OK)
        describe(&out->document, request, out->input.heap, among);
    hf_free(among);
    return status;
}
