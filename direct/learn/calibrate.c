#include "direct/learn/calibrate.h"

#include "base/machine.h"
#include "base/units.h"
#include "direct/learn/gate.h"
#include "direct/learn/lesson.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

/* What one script and our study of it take, with a margin. We may share the program's container. */
enum { SCRIPT_BYTES = 160 * 1000 * 1000 };

static void (*const steps[])(hf_lesson *lesson) = {
    hf_learn_pages, hf_learn_isolate, hf_learn_objects, hf_learn_sizes, hf_learn_fields,
};

bool hf_build_id_of_process(hf_build_id *out, const hf_space *space)
{
    char link[64];
    char program[PATH_MAX] = "";
    (void)snprintf(link, sizeof link, "/proc/%d/exe", space->pid);
    if (readlink(link, program, sizeof program - 1) < 0)
        return false;
    const hf_mapped_file *file = hf_node_library(space);
    for (size_t i = 0; !file && i < space->files.count; i++)
        if (strcmp(space->files.items[i].path, program) == 0)
            file = &space->files.items[i];
    return file && hf_build_id_of(out, space, file);
}

static hf_status outcome_of(const hf_lesson *lesson, hf_error *err)
{
    return lesson->unknown ? hf_fail(err, HF_USAGE, HF_NO_OFFSET, "its V8 is not understood (%s)",
                                     lesson->unknown)
                           : HF_OK;
}

static hf_status study(hf_lesson *lesson, hf_error *err)
{
    hf_status status = hf_node_child_wait(lesson->child, err);
    if (status == HF_OK)
        status = hf_sample_take(&lesson->sample, lesson->child, lesson->layout, err);
    if (status != HF_OK)
        return status;

    hf_build_id id;
    if (!hf_build_id_of_process(&id, lesson->sample.space) ||
        !hf_build_id_equal(&id, &lesson->layout->build_id))
        return hf_fail(err, HF_IO, HF_NO_OFFSET, "when it is run now, it loads another libnode.so");
    for (size_t i = 0; i < HF_COUNT(steps) && !lesson->unknown; i++)
        steps[i](lesson);
    if (!lesson->unknown)
        status = hf_learn_collections(lesson, err);
    hf_lesson_require(lesson, hf_layout_is_sound(lesson->layout), "its layout as a whole");
    return status == HF_OK ? outcome_of(lesson, err) : status;
}

static hf_status examine(const hf_layout *layout, hf_node_child *examiner, hf_error *err)
{
    hf_sample sample = {0};
    hf_status status = hf_node_child_wait(examiner, err);
    if (status == HF_OK)
        status = hf_sample_take(&sample, examiner, layout, err);
    if (status == HF_OK)
        status = hf_check_layout(layout, &sample, err);
    hf_sample_clear(&sample);
    return status;
}

static hf_status run_scripts(hf_lesson *lesson, const hf_launch *launch, hf_error *err)
{
    hf_memory_bound room = hf_memory_room(getpid());
    if (room.bytes < SCRIPT_BYTES)
        return hf_fail(err, HF_LIMIT, HF_NO_OFFSET, "running it takes %s, and %s has %s left",
                       hf_bytes_text(SCRIPT_BYTES).text, room.origin,
                       hf_bytes_text((int64_t)room.bytes).text);

    hf_node_child examiner = {0};
    hf_status status = hf_node_child_start(lesson->child, launch, "teach", err);
    if (status == HF_OK && room.bytes / 2 >= SCRIPT_BYTES)
        status = hf_node_child_start(&examiner, launch, "examine", err);
    if (status == HF_OK)
        status = study(lesson, err);
    hf_sample_clear(&lesson->sample);
    hf_node_child_end(lesson->child);
    if (status == HF_OK && !examiner.pid)
        status = hf_node_child_start(&examiner, launch, "examine", err);
    if (status == HF_OK)
        status = examine(lesson->layout, &examiner, err);
    hf_node_child_end(&examiner);
    return status;
}

hf_status hf_calibrate(hf_layout **out, const hf_launch *launch, const hf_binary *v8, hf_error *err)
{
    hf_node_child teacher = {0};
    hf_lesson lesson = {.layout = HF_NEW_ZEROED(hf_layout, 1), .binary = v8, .child = &teacher};
    hf_learn_constants(&lesson);
    hf_status status = outcome_of(&lesson, err);
    if (status == HF_OK)
        status = run_scripts(&lesson, launch, err);
    *out = status == HF_OK ? lesson.layout : NULL;
    if (!*out)
        hf_free(lesson.layout);
    return status;
}
