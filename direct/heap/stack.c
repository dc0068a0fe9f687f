/*
 * Only V8's frames are scanned. C++ holds its objects through handles, and the stale words in its
 * frames would bring large dead arrays back to life.
 */
#include "direct/heap/stack.h"

/* Positions count words from the stack pointer. The stack's length stands for none. */
typedef struct {
    size_t first, frame_pointer;
} frame;

static size_t position_of(const hf_roots *roots, uint64_t address)
{
    uint64_t offset = address - roots->thread.stack_pointer;
    return offset % HF_WORD_BYTES ? roots->stack.count
                                  : HF_MIN(offset / HF_WORD_BYTES, roots->stack.count);
}

/* A frame pointer points to its caller's. */
static size_t caller_of(const hf_roots *roots, size_t frame_pointer)
{
    size_t caller = position_of(roots, roots->stack.items[frame_pointer]);
    return caller > frame_pointer ? caller : roots->stack.count;
}

static size_t outermost_from(const hf_roots *roots, size_t frame_pointer)
{
    while (frame_pointer < roots->stack.count &&
           caller_of(roots, frame_pointer) < roots->stack.count)
        frame_pointer = caller_of(roots, frame_pointer);
    return frame_pointer;
}

/*
 * V8 and Node keep frame pointers, but the C library may use that register for something else. The
 * register is believed if it joins the longest chain in the stack, which is taken otherwise.
 */
static size_t innermost_frame(const hf_roots *roots)
{
    size_t count = roots->stack.count;
    uint32_t *length = HF_NEW_ZEROED(uint32_t, count + 1);
    size_t longest = count;
    for (size_t i = count; i-- > 0;) {
        length[i] = 1 + length[caller_of(roots, i)];
        longest = length[i] > length[longest] ? i : longest;
    }
    hf_free(length);
    size_t in_register = position_of(roots, roots->thread.frame_pointer);
    return outermost_from(roots, in_register) == outermost_from(roots, longest) ? in_register
                                                                                : longest;
}

/* A function's frame starts with its context and the function itself. Returns 0 for another. */
static uint64_t function_of(const hf_objects *objects, const uint64_t *stack, size_t frame_pointer)
{
    if (frame_pointer < 2)
        return 0;
    hf_object context = hf_object_at(objects, stack[frame_pointer - 1]);
    hf_object function = hf_object_at(objects, stack[frame_pointer - 2]);
    bool is_call = hf_type_is_in(objects->layout->type.contexts, context.type) &&
                   hf_is_function(objects->layout, function);
    return is_call ? hf_pointer_to(function) : 0;
}

/* V8's other frames start with twice the number of their type. */
static bool has_marker(const uint64_t *stack, size_t frame_pointer)
{
    enum { MOST_FRAME_TYPES = 40 };
    uint64_t marker = frame_pointer ? stack[frame_pointer - 1] : 0;
    return marker && marker % 2 == 0 && marker / 2 <= MOST_FRAME_TYPES;
}

static void add_locals(hf_locals *out, const hf_objects *objects, uint64_t function,
                       const uint64_t *words, size_t count)
{
    for (size_t i = count; i-- > 0;) {
        hf_object object = hf_object_at(objects, words[i]);
        /* A stale word may lead to the filler of a gap, which is of no type that the layout has
         * met. */
        bool is_plausible = objects->layout->types[object.type].is_known ||
                            hf_is_js_object(objects->layout, object) ||
                            hf_is_string(objects->layout, object);
        if (hf_is_strong(words[i]) && is_plausible)
            HF_PUSH(out, (hf_local){function, words[i]});
    }
}

hf_locals hf_find_locals(const hf_objects *objects, const hf_roots *roots)
{
    const uint64_t *stack = roots->stack.items;
    HF_ARRAY(frame) frames = {0};
    for (size_t first = 0, at = innermost_frame(roots); at < roots->stack.count;
         first = at + 1, at = caller_of(roots, at))
        HF_PUSH(&frames, (frame){first, at});

    /* What one of V8's builtins holds is held for the function that called it. */
    hf_locals locals = {0};
    uint64_t caller = 0;
    bool is_in_v8 = false;
    while (frames.count) {
        frame f = frames.items[--frames.count];
        uint64_t function = function_of(objects, stack, f.frame_pointer);
        /* The frame by which C++ enters V8 has a marker too, but saves only C++'s registers. */
        bool is_entry = !is_in_v8 && !function;
        is_in_v8 = function || has_marker(stack, f.frame_pointer);
        if (!is_in_v8 || is_entry)
            continue;
        caller = function ? function : caller;
        add_locals(&locals, objects, caller, stack + f.first, f.frame_pointer - f.first);
        if (!frames.count)
            add_locals(&locals, objects, caller, roots->thread.registers, HF_GENERAL_REGISTERS);
    }
    hf_free(frames.items);
    return locals;
}
