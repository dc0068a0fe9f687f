/* A finding: what is known of one leak. It holds names and numbers, and no sentence. */
#ifndef HF_HEAPSNAP_LEAKS_FINDING_H
#define HF_HEAPSNAP_LEAKS_FINDING_H

#include "heapsnap/owners/files.h"
#include "heapsnap/source/packages.h"

/* Each cause with its descriptor: see cause.h. They are tried in this order. */
#define HF_CAUSES(X)                                                                               \
    X(GROWTH, hf_cause_growth)                                                                     \
    X(CONSOLE, hf_cause_console)                                                                   \
    X(LISTENERS, hf_cause_listeners)                                                               \
    X(TIMERS, hf_cause_timers)                                                                     \
    X(OBSERVERS, hf_cause_observers)                                                               \
    X(ANIMATION_FRAMES, hf_cause_animation_frames)                                                 \
    X(PROMISE_CHAIN, hf_cause_promise_chain)                                                       \
    X(REACTIONS, hf_cause_reactions)                                                               \
    X(MODULES, hf_cause_modules)                                                                   \
    X(UNREAD_STREAM, hf_cause_unread_stream)                                                       \
    X(PERFORMANCE_ENTRIES, hf_cause_performance_entries)                                           \
    X(CSS_RULES, hf_cause_css_rules)                                                               \
    X(OBJECT_URLS, hf_cause_object_urls)                                                           \
    X(ATTACHED_DOM, hf_cause_attached_dom)                                                         \
    X(WEAK_VALUES, hf_cause_weak_values)                                                           \
    X(BLOBS, hf_cause_blobs)                                                                       \
    X(EVENT_SOURCES, hf_cause_event_sources)                                                       \
    X(HANDLES, hf_cause_handles)                                                                   \
    X(CHAIN, hf_cause_chain)                                                                       \
    X(EMPTY_SLOTS, hf_cause_empty_slots)                                                           \
    X(STRING, hf_cause_string)                                                                     \
    X(COLLECTION, hf_cause_collection)                                                             \
    X(IFRAMES, hf_cause_iframes)                                                                   \
    X(ERROR_STACKS, hf_cause_error_stacks)                                                         \
    X(WAITING_CALLS, hf_cause_waiting_calls)                                                       \
    X(ASYNC_STORES, hf_cause_async_stores)                                                         \
    X(DETACHED_DOM, hf_cause_detached_dom)                                                         \
    X(SLICES, hf_cause_slices)                                                                     \
    X(BUFFER_VIEWS, hf_cause_buffer_views)                                                         \
    X(REALMS, hf_cause_realms)                                                                     \
    X(GENERATIONS, hf_cause_generations)                                                           \
    X(THREADS, hf_cause_threads)                                                                   \
    X(WASM, hf_cause_wasm)                                                                         \
    X(NATIVE, hf_cause_native)

typedef enum {
#define HF_CAUSE(name, descriptor) HF_CAUSE_##name,
    HF_CAUSES(HF_CAUSE)
#undef HF_CAUSE
        HF_CAUSE_COUNT
} hf_cause;

/* A place in the source, which owns its texts. Zeroed, it is unknown. */
typedef struct {
    char *path;     /* whole */
    char *file;     /* as short as it can be: "server.js", "keyv/src/index.js" */
    char *function; /* the one around it; NULL if that has no name */
    uint32_t line;  /* 0 where it would be a guess */
} hf_place;

typedef HF_ARRAY(hf_place) hf_places;

/* `function` may be empty. */
hf_place hf_place_new(const hf_files *files, hf_text path, uint32_t line, hf_text function);
hf_place hf_place_copy(hf_place place);
bool hf_place_is_in_app(hf_place place);
bool hf_is_same_line(hf_place a, hf_place b);
void hf_place_clear(hf_place *place);
void hf_places_clear(hf_places *places);

/* A frame of a stack that was traced. It owns its texts. */
typedef struct {
    hf_place place;
    char *source; /* the text of its line, or NULL */
    bool is_app;
} hf_call;

/* A function or a class. Its place's `function` is the function or component that encloses it. */
typedef struct {
    char *name; /* NULL if it has none */
    bool is_class;
    bool is_entry; /* each entry is this function, or of this class */
    hf_place place;
} hf_definition;

/* How `grows_at` and `app_code` are known. */
typedef enum {
    HF_EVIDENCE_NONE,
    HF_EVIDENCE_SNAPSHOT, /* where a function or a class in the entries is defined */
    HF_EVIDENCE_SOURCE,   /* the only statement in the source that can have done it */
    HF_EVIDENCE_TRACED,   /* seen as the program ran */
    HF_EVIDENCE_CREATED,  /* entries were seen being made there, though not being stored */
} hf_evidence;

/* What `declared` is the place of. */
typedef enum {
    HF_DECLARED_VARIABLE, /* named `declarer` */
    HF_DECLARED_FIELD,    /* of the class `declarer` */
    HF_DECLARED_CLASS,    /* that class itself, since its field's line is unknown */
    HF_DECLARED_LOCAL,    /* the function `declarer`, whose local variable it is */
} hf_declaration_type;

/* A cause, with what is known of it. */
typedef struct {
    hf_cause cause;
    int64_t count;      /* of its listeners, timers, links and so on, in the newest snapshot */
    int64_t each_bytes; /* of what a slice or a view pins */
    char *subject;      /* the event, the link's slot, the element or the class; or NULL */
    const char *noun;   /* for what is counted, where the sentence leaves that open; static */
} hf_cause_facts;

/* Something that each entry holds. */
typedef struct {
    char *name; /* of its variable or property, or NULL */
    char *class_name;
    bool is_realm;
} hf_entry_part;

/* Objects of one class, wherever they are held. A small one can stand for much native memory. */
typedef struct {
    char *class_name;
    int64_t first_count, last_count;
} hf_wrapper;

typedef HF_ARRAY(hf_wrapper) hf_wrappers;

/* One of the references that keep old generations. It owns its texts. */
typedef struct {
    char *holder;
    bool is_chain;  /* each generation keeps the one before, as against a holder of them all */
    hf_place place; /* where it is made, or else the function that it refers to */
    char *package;  /* whose code makes it, or NULL */
} hf_reference;

typedef HF_ARRAY(hf_reference) hf_references;

/* A statement or an option that limits how many entries the holder has. Zeroed, there is none. */
typedef struct {
    hf_place place;
    int64_t most_entries; /* 0 if the source does not tell */
    int64_t entries;      /* that one holder has in the newest snapshot; 0 if that is unknown */
    bool is_exceeded;
} hf_bound;

/* It owns all that it points to. Texts are NULL, and lists empty, where nothing is known. */
typedef struct {
    hf_cause cause;         /* the retention's, or the payload's where that says more */
    uint32_t pile, entries; /* frames of the history, as in hf_leak; HF_NONE outside the heap */
    char *holder;           /* the name to look for in the source: "bus._events.update" */
    char *holder_class;     /* "Map" */
    char *path;             /* from a file or a root down to the holder, in the whole series */
    char *target;           /* selects the holder in the newest snapshot */

    const char *rule; /* the code of the rule that decided it; not owned */
    uint32_t series;  /* which of the answer's it is in */
    bool is_of_page;  /* then a call is a round of clicks */
    bool is_gathered; /* by Promise.all, at `app_code`; only known of a suspect */
    bool is_minority; /* its entries are a few among many in the holder that come and go */
    size_t snapshot_count;
    int64_t *bytes;           /* per snapshot */
    int64_t *entry_counts;    /* per snapshot; may be NULL */
    int64_t calls;            /* of the work in each interval; 0 if that is unknown */
    double seconds;           /* that the program ran in all of them; 0 if that is unknown */
    int64_t holder_count;     /* above 1 where like holders are added up */
    hf_names other_holders;   /* more that keep the same objects, or grow with them */
    hf_references references; /* that must all go to free old generations; `holder`'s is first */

    hf_cause_facts retention; /* how entries are held: as listeners, in a chain */
    hf_cause_facts payload;   /* what makes them large: detached elements, pinned strings */
    hf_definition callback;   /* what they call, or the function that is waiting */

    /* Of an entry. */
    char *entry_class, *key_class;
    bool entry_is_function, entry_is_plain; /* plain: of a class that the language has */
    HF_ARRAY(hf_entry_part) parts;          /* largest first */
    hf_definition own_code;                 /* the app's function or class that each is or holds */
    bool samples_are_keys;
    hf_names samples;    /* the newest keys or values, if strings may be shown */
    uint64_t example_id; /* a recent entry, or else the holder; 0 if there is none */

    hf_place declared;
    hf_declaration_type declaration_type;
    char *declarer;
    hf_place grows_at; /* the statement that adds */
    hf_places writes;  /* those that may, where the source has several */
    hf_place app_code; /* the nearest place in the app that leads there */
    hf_evidence evidence;
    hf_bound bound;
    HF_ARRAY(hf_call) stack; /* that was traced, innermost first, without the runtime's frames */
    hf_names native_stack;   /* the native functions that it called, innermost first */
    const char *fix;         /* static; NULL unless it is another than the cause's */
    hf_package package;
    hf_places uses;       /* if `app_code` is unknown, the app's few lines that call `used` */
    char *used;           /* the app's variable for the holder, or else the package */
    char *stale_file;     /* has changed since it ran, or was compiled, so its lines are left out */
    char *allocated_at;   /* from the snapshot's own allocation stacks */
    hf_wrappers wrappers; /* that grew along with memory outside the heap */
} hf_finding;

typedef HF_ARRAY(hf_finding) hf_findings;

/* Whether it may be a cache that is still filling up to its bound. */
static inline bool hf_is_within_bound(const hf_finding *finding)
{
    return finding->bound.place.path && !finding->bound.is_exceeded;
}

/* Sets `package` to the one that the file is in, if it is in any. */
void hf_finding_set_package(hf_finding *finding, hf_text path);

void hf_finding_clear(hf_finding *finding);
void hf_findings_clear(hf_findings *findings);

#endif
