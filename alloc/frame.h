/*
 * One box of a flamegraph, as data. In a stack it is a function. In a view of a heap it is a group,
 * or the objects of one class in one slot, and its name is a label that is printed from those
 * fields. Ask the fields, never the label.
 */
#ifndef HF_ALLOC_FRAME_H
#define HF_ALLOC_FRAME_H

#include "base/sink.h"

/* What a frame stands for, which decides its colour. */
typedef enum {
    HF_KIND_GROUP, /* a file, a package, a process or the root */
    HF_KIND_OBJECT,
    HF_KIND_COLLECTION,
    HF_KIND_STRING,
    HF_KIND_FUNCTION, /* a function as a value on the heap */
    HF_KIND_SCOPE,
    HF_KIND_BUFFER,
    HF_KIND_DOM,
    HF_KIND_ENGINE, /* compiled code, hidden classes and other memory of the engine's own */
    HF_KIND_APP_CODE,
    HF_KIND_PACKAGE_CODE,
    HF_KIND_RUNTIME_CODE, /* Node's or the browser's JavaScript, and V8's built-ins */
    HF_KIND_NATIVE_CODE,
    HF_KIND_KERNEL_CODE,
    HF_KIND_OTHER, /* frames too small to show */
    HF_KIND_COUNT,
} hf_frame_kind;

/* Where in its holder an object sits. */
typedef enum {
    HF_SLOT_NONE,            /* also for a function that is declared under its own name */
    HF_SLOT_VARIABLE,        /* cache */
    HF_SLOT_PROPERTY,        /* .cache */
    HF_SLOT_SYMBOL,          /* [kCache] */
    HF_SLOT_MODULE_PROPERTY, /* module.exports */
    HF_SLOT_MODULE_SYMBOL,   /* module[kFormat] */
    HF_SLOT_ELEMENT,         /* [] of an array, a Map or a Set */
    HF_SLOT_KEY,             /* [key]: a property whose name is data */
    HF_SLOT_WEAK_VALUE,      /* [WeakMap value] */
    HF_SLOT_BOUND,           /* (bound) */
    HF_SLOT_LOCAL,           /* (local) of a suspended function */
    HF_SLOT_RESULT,          /* (result) of a promise */
    HF_SLOT_SLICED,          /* (sliced from) */
    HF_SLOT_PIECE,           /* (piece) of a rope */
    HF_SLOT_TYPE_COUNT,
} hf_slot_type;

typedef enum {
    HF_FRAME_CALL, /* any frame of a stack; also the root, and (other) */

    /* What `class_name` names. */
    HF_FRAME_INSTANCE,  /* Map, Session, string */
    HF_FRAME_DOM_NODE,  /* an element or a text node */
    HF_FRAME_COMPONENT, /* a React fiber or a Vue instance, by its component's name */
    HF_FRAME_FUNCTION,  /* onUpdate() */
    HF_FRAME_SUSPENDED, /* poll() suspended */
    HF_FRAME_SCOPE,     /* (scope of main); the name may be empty */

    /* Groups with a name of their own. */
    HF_FRAME_FILE,
    HF_FRAME_PACKAGE,

    /* These have one label each. First the engine's and the browser's objects. */
    HF_FRAME_REACTION,
    HF_FRAME_CODE,
    HF_FRAME_SHAPES,
    HF_FRAME_REALM,
    HF_FRAME_BROWSER,
    HF_FRAME_SOURCE,
    HF_FRAME_OTHER_NATIVE,
    /* Then the groups at the top. */
    HF_FRAME_APP,
    HF_FRAME_PACKAGES,
    HF_FRAME_RUNTIME,
    HF_FRAME_GLOBAL,
    HF_FRAME_DOCUMENT,
    HF_FRAME_STACK,
    HF_FRAME_HANDLES,
    HF_FRAME_MICROTASKS,
    HF_FRAME_ENGINE,
    HF_FRAME_UNREACHABLE,
    HF_FRAME_TYPE_COUNT,
} hf_frame_type;

/* Who defined a class or a function, or whose a file is. */
typedef enum {
    HF_ORIGIN_UNKNOWN,
    HF_ORIGIN_APP,
    HF_ORIGIN_PACKAGE,
    HF_ORIGIN_NODE,
    HF_ORIGIN_BROWSER,
    HF_ORIGIN_LANGUAGE, /* Map, Promise, string: and so also what `{}` and `[]` make */
} hf_origin;

/* A frame's identity. Lines and columns count from 1; 0 and empty text mean unknown. */
typedef struct {
    hf_text name, file; /* in a heap, the place is that of the class, function or scope */
    uint32_t line, column;
    hf_frame_kind kind;

    /* Zero in a stack. */
    hf_frame_type type;
    hf_slot_type slot;
    hf_text slot_name;  /* of a variable, a property or a symbol: "cache" for ".cache" */
    hf_text class_name; /* as the source spells it: "onUpdate" for "onUpdate()" */
    hf_origin origin;
    bool detached; /* from the document */
} hf_frame;

/* The frame of a type that has only one label, such as HF_FRAME_APP. */
hf_frame hf_fixed_frame(hf_frame_type type);

/* "cache", ".cache", "[]" and so on; nothing for HF_SLOT_NONE. */
void hf_frame_write_slot(hf_sink *out, hf_frame frame);

/* "Map", "onUpdate()", "(scope of main)"; for a group or a call, its name. */
void hf_frame_write_class(hf_sink *out, hf_frame frame);

/* The frame with the name that its fields spell, such as ".cache: Map". The name is in `buffer`. */
hf_frame hf_frame_labelled(hf_sink *buffer, hf_frame frame);

/* Whether the program has a name for the slot: a variable's or a property's, but not a symbol's. */
static inline bool hf_frame_is_named(hf_frame frame)
{
    return frame.slot_name.length && frame.slot != HF_SLOT_SYMBOL;
}

/* Whether the slot's name means something without its holder's, as `module.exports` does too. */
static inline bool hf_frame_is_variable(hf_frame frame)
{
    return hf_frame_is_named(frame) && frame.slot != HF_SLOT_PROPERTY;
}

static inline bool hf_frame_is_instance(hf_frame frame, hf_origin origin, const char *class_name)
{
    return frame.type == HF_FRAME_INSTANCE && frame.origin == origin &&
           hf_text_is(frame.class_name, class_name);
}

/* Equal for frames whose objects are of one class, whatever their slots and places. */
uint64_t hf_frame_class_hash(hf_frame frame);

/* Writes "file:line", or as much of it as is known. Not escaped. */
void hf_frame_write_location(hf_sink *sink, hf_frame frame);

/* App, package or runtime code, by a script's path or URL. */
hf_frame_kind hf_kind_of_script(hf_text url);

/* The name of the package that a file is in, and its path up to there. Empty outside packages. */
hf_text hf_package_in_path(hf_text path);
hf_text hf_package_folder(hf_text path);

/* The app's or a package's: code that the user can change or replace. */
static inline bool hf_is_users_code(hf_frame frame)
{
    return frame.kind == HF_KIND_APP_CODE || frame.kind == HF_KIND_PACKAGE_CODE;
}

/* Whether the frame's file is a package's or the runtime's. */
static inline bool hf_is_in_library(hf_frame frame)
{
    return frame.file.length && hf_kind_of_script(frame.file) != HF_KIND_APP_CODE;
}

#endif
