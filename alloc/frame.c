#include "alloc/frame.h"

#include "base/map.h"
#include "base/strings.h"

hf_frame hf_fixed_frame(hf_frame_type type)
{
    static const struct {
        char label[24];
        hf_frame_kind kind;
    } fixed[HF_FRAME_TYPE_COUNT] = {
        [HF_FRAME_REACTION] = {"(promise reaction)", HF_KIND_FUNCTION},
        [HF_FRAME_CODE] = {"(compiled code)", HF_KIND_ENGINE},
        [HF_FRAME_SHAPES] = {"(hidden classes)", HF_KIND_ENGINE},
        [HF_FRAME_REALM] = {"(realm)", HF_KIND_ENGINE},
        [HF_FRAME_BROWSER] = {"(browser internals)", HF_KIND_ENGINE},
        [HF_FRAME_SOURCE] = {"(source text)", HF_KIND_ENGINE},
        [HF_FRAME_OTHER_NATIVE] = {"(other native memory)", HF_KIND_ENGINE},
        [HF_FRAME_APP] = {"(app)", HF_KIND_GROUP},
        [HF_FRAME_PACKAGES] = {"(packages)", HF_KIND_GROUP},
        [HF_FRAME_RUNTIME] = {"(node)", HF_KIND_GROUP},
        [HF_FRAME_GLOBAL] = {"(global)", HF_KIND_GROUP},
        [HF_FRAME_DOCUMENT] = {"(document)", HF_KIND_GROUP},
        [HF_FRAME_STACK] = {"(call stack)", HF_KIND_GROUP},
        [HF_FRAME_HANDLES] = {"(native handles)", HF_KIND_GROUP},
        [HF_FRAME_MICROTASKS] = {"(microtasks)", HF_KIND_GROUP},
        [HF_FRAME_ENGINE] = {"(engine)", HF_KIND_GROUP},
        [HF_FRAME_UNREACHABLE] = {"(unreachable)", HF_KIND_GROUP},
    };
    return (hf_frame){
        .name = hf_text_of(fixed[type].label), .kind = fixed[type].kind, .type = type};
}

void hf_frame_write_slot(hf_sink *out, hf_frame frame)
{
    static const char *const around[HF_SLOT_TYPE_COUNT][2] = {
        [HF_SLOT_NONE] = {"", ""},
        [HF_SLOT_VARIABLE] = {"", ""},
        [HF_SLOT_PROPERTY] = {".", ""},
        [HF_SLOT_SYMBOL] = {"[", "]"},
        [HF_SLOT_MODULE_PROPERTY] = {"module.", ""},
        [HF_SLOT_MODULE_SYMBOL] = {"module[", "]"},
        [HF_SLOT_ELEMENT] = {"[]", ""},
        [HF_SLOT_KEY] = {"[key]", ""},
        [HF_SLOT_WEAK_VALUE] = {"[WeakMap value]", ""},
        [HF_SLOT_BOUND] = {"(bound)", ""},
        [HF_SLOT_LOCAL] = {"(local)", ""},
        [HF_SLOT_RESULT] = {"(result)", ""},
        [HF_SLOT_SLICED] = {"(sliced from)", ""},
        [HF_SLOT_PIECE] = {"(piece)", ""},
    };
    hf_sink_puts(out, around[frame.slot][0]);
    hf_sink_write(out, frame.slot_name);
    hf_sink_puts(out, around[frame.slot][1]);
}

void hf_frame_write_class(hf_sink *out, hf_frame frame)
{
    hf_sink_puts(out, frame.detached ? "Detached " : "");
    switch (frame.type) {
    case HF_FRAME_CALL:
    case HF_FRAME_FILE:
    case HF_FRAME_PACKAGE:
        hf_sink_write(out, frame.name);
        break;
    case HF_FRAME_INSTANCE:
    case HF_FRAME_DOM_NODE:
        hf_sink_write(out, frame.class_name);
        break;
    case HF_FRAME_COMPONENT:
        hf_sink_printf(out, "<%.*s/>", HF_TEXT_ARGS(frame.class_name));
        break;
    case HF_FRAME_FUNCTION:
    case HF_FRAME_SUSPENDED:
        hf_sink_write(out, frame.class_name);
        hf_sink_puts(out, frame.type == HF_FRAME_SUSPENDED ? "() suspended" : "()");
        break;
    case HF_FRAME_SCOPE:
        hf_sink_printf(out, "(scope%s%.*s)", frame.class_name.length ? " of " : "",
                       HF_TEXT_ARGS(frame.class_name));
        break;
    default:
        hf_sink_write(out, hf_fixed_frame(frame.type).name);
    }
}

hf_frame hf_frame_labelled(hf_sink *buffer, hf_frame frame)
{
    hf_frame_write_slot(hf_sink_reset(buffer), frame);
    if (frame.type == HF_FRAME_FUNCTION && frame.slot_name.length &&
        hf_text_equal(frame.slot_name, frame.class_name) && frame.slot != HF_SLOT_SYMBOL) {
        hf_sink_puts(buffer, "()"); /* a method: ".close()" says it all */
    } else {
        hf_sink_puts(buffer, frame.slot == HF_SLOT_NONE ? "" : ": ");
        hf_frame_write_class(buffer, frame);
    }
    frame.name = hf_sink_contents(buffer);
    return frame;
}

uint64_t hf_frame_class_hash(hf_frame frame)
{
    hf_text name =
        frame.type == HF_FRAME_CALL || frame.kind == HF_KIND_GROUP ? frame.name : frame.class_name;
    return hf_mix(hf_text_hash(name) + hf_pair(frame.type, frame.detached));
}

void hf_frame_write_location(hf_sink *sink, hf_frame frame)
{
    hf_sink_write(sink, frame.file);
    if (frame.file.length && frame.line)
        hf_sink_printf(sink, ":%u", frame.line);
}

hf_frame_kind hf_kind_of_script(hf_text url)
{
    static const char *const runtime_prefixes[] = {
        "node:", "internal/", "ext:", "extensions::", "chrome-extension:", "native ", "v8/", "bun:",
    };
    if (hf_text_contains(url, "node_modules/") || hf_text_contains(url, "node_modules\\"))
        return HF_KIND_PACKAGE_CODE;
    for (size_t i = 0; i < HF_COUNT(runtime_prefixes); i++)
        if (hf_text_starts(url, runtime_prefixes[i]))
            return HF_KIND_RUNTIME_CODE;
    return url.length ? HF_KIND_APP_CODE : HF_KIND_RUNTIME_CODE;
}

static size_t first_separator(hf_text path, size_t start)
{
    while (start < path.length && path.data[start] != '/' && path.data[start] != '\\')
        start++;
    return start;
}

hf_text hf_package_in_path(hf_text path)
{
    static const char folder[] = "node_modules";
    if (hf_kind_of_script(path) != HF_KIND_PACKAGE_CODE)
        return (hf_text){0};
    hf_text inside =
        hf_text_drop(path, hf_text_find_last(path, hf_text_of(folder)) + sizeof folder);
    size_t length = first_separator(inside, 0);
    if (hf_text_starts(inside, "@"))
        length = first_separator(inside, length + 1);
    return hf_text_take(inside, length);
}

hf_text hf_package_folder(hf_text path)
{
    hf_text name = hf_package_in_path(path);
    return hf_text_take(path, name.length ? (size_t)(name.data - path.data) + name.length : 0);
}
