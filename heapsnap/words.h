/*
 * The names that V8 and Node give to their own objects and fields, all in one place.
 * A graph knows each string's word, so that analyses compare bytes and not text.
 */
#ifndef HF_HEAPSNAP_WORDS_H
#define HF_HEAPSNAP_WORDS_H

#include "base/strings.h"

#define HF_EXACT_WORDS(X)                                                                          \
    X(EMPTY, "")                                                                                   \
    /* Fields of every object. */                                                                  \
    X(PROTO, "__proto__")                                                                          \
    X(CONSTRUCTOR, "constructor")                                                                  \
    X(SHAPE, "map")                                                                                \
    X(ELEMENTS, "elements")                                                                        \
    X(PROPERTIES, "properties")                                                                    \
    X(TABLE, "table")                                                                              \
    /* Functions, scopes and scripts. */                                                           \
    X(FEEDBACK_CELL, "feedback_cell")                                                              \
    X(SHARED, "shared")                                                                            \
    X(SCRIPT, "script")                                                                            \
    X(SCRIPT_OR_DEBUG_INFO, "script_or_debug_info")                                                \
    X(NAME, "name")                                                                                \
    X(SOURCE, "source")                                                                            \
    X(CONTEXT, "context")                                                                          \
    X(PREVIOUS, "previous")                                                                        \
    X(EXTENSION, "extension")                                                                      \
    X(SCOPE_INFO, "scope_info")                                                                    \
    X(NAME_OR_SCOPE_INFO, "name_or_scope_info")                                                    \
    X(FUNCTION, "function")                                                                        \
    X(BOUND_FUNCTION, "bound_function")                                                            \
    X(BOUND_THIS, "bound_this")                                                                    \
    X(RECEIVER, "receiver")                                                                        \
    X(GLOBAL_OBJECT, "global_object")                                                              \
    X(GLOBAL_PROXY_OBJECT, "global_proxy_object")                                                  \
    X(SCRIPT_SCOPES, "script_context_table")                                                       \
    X(REGISTERS, "parameters_and_registers")                                                       \
    X(SLOPPY_FUNCTION_MAP, "sloppy_function_map")                                                  \
    /* Strings, buffers and promises. */                                                           \
    X(FIRST, "first")                                                                              \
    X(SECOND, "second")                                                                            \
    X(PARENT, "parent")                                                                            \
    X(VALUE, "value")                                                                              \
    X(LENGTH, "length")                                                                            \
    X(HASH, "hash")                                                                                \
    X(TRUNCATED, "truncated")                                                                      \
    X(THEN, "then")                                                                                \
    X(REACTIONS, "reactions_or_result")                                                            \
    /* Classes. */                                                                                 \
    X(OBJECT, "Object")                                                                            \
    X(ARRAY, "Array")                                                                              \
    X(MAP, "Map")                                                                                  \
    X(SET, "Set")                                                                                  \
    X(WEAK_MAP, "WeakMap")                                                                         \
    X(WEAK_SET, "WeakSet")                                                                         \
    X(PROMISE, "Promise")                                                                          \
    X(GENERATOR, "Generator")                                                                      \
    X(ASYNC_GENERATOR, "AsyncGenerator")                                                           \
    X(DOCUMENT, "HTMLDocument")                                                                    \
    X(TEXT_NODE, "Text")                                                                           \
    X(COMMENT_NODE, "Comment")                                                                     \
    X(INTERNAL_NODE, "InternalNode")                                                               \
    /* Node's modules and timers. */                                                               \
    X(MODULE, "Module")                                                                            \
    X(BUILTIN_MODULE, "BuiltinModule")                                                             \
    X(NATIVE_MODULE, "NativeModule")                                                               \
    X(EXPORTS, "exports")                                                                          \
    X(ID, "id")                                                                                    \
    X(FILENAME, "filename")                                                                        \
    X(NEXT_TIMER, "_idleNext")                                                                     \
    X(TIMER_REPEAT, "_repeat")                                                                     \
    X(CLEANUP_QUEUE, "cleanup_queue")                                                              \
    X(BASE_OBJECTS, "base_object_list")                                                            \
    X(CPPGC_WRAPPERS, "cppgc_wrapper_list")                                                        \
    X(PROCESS, "process")                                                                          \
    X(SOCKET, "Socket")                                                                            \
    X(TLS_SOCKET, "TLSSocket")                                                                     \
    X(TIMEOUT, "Timeout")                                                                          \
    /* The records that React and Vue keep of a component. */                                      \
    X(FIBER_STATE, "memoizedState")                                                                \
    X(FIBER_OWNER, "stateNode")                                                                    \
    X(FIBER_PARENT, "return")                                                                      \
    X(FIBER_TWIN, "alternate")                                                                     \
    X(FIBER_CONTAINER, "containerInfo")                                                            \
    X(VUE_TREE, "subTree")                                                                         \
    X(VUE_MOUNTED, "isMounted")                                                                    \
    X(VUE_UNMOUNTED, "isUnmounted")                                                                \
    X(VUE_FILE_NAME, "__name")                                                                     \
    X(VUE_SETUP, "setup")                                                                          \
    X(DISPLAY_NAME, "displayName")                                                                 \
    X(RENDER, "render")                                                                            \
    X(TYPE, "type")                                                                                \
    /* The engine's own nodes. */                                                                  \
    X(DOM_TREES, "(Document DOM trees)")                                                           \
    X(STACK_ROOTS, "(Stack roots)")                                                                \
    X(HANDLE_SCOPE, "(Handle scope)")                                                              \
    X(HERMES_STACK, "(Registers)")                                                                 \
    X(GLOBAL_HANDLES, "(Global handles)")                                                          \
    X(TRACED_HANDLES, "(Traced handles)")                                                          \
    X(MICROTASKS, "(Micro tasks)")                                                                 \
    X(MAP_DESCRIPTORS, "(map descriptors)")                                                        \
    X(REALM, "system / NativeContext")                                                             \
    X(BUFFER_BYTES, "system / JSArrayBufferData")                                                  \
    X(EXTERNAL_STRING, "system / ExternalStringData")                                              \
    X(ES_MODULE, "system / SourceTextModule")                                                      \
    X(REACTION, "system / PromiseReaction")                                                        \
    X(CALL_SITE, "system / CallSiteInfo")                                                          \
    X(BYTECODE, "system / BytecodeArray")                                                          \
    X(SCOPE_NAMES, "system / ScopeInfo")                                                           \
    X(PRIVATE_SYMBOL, "private symbol")                                                            \
    X(ODDBALL, "system / Oddball")                                                                 \
    X(OLD_SHAPE, "system / Map")                                                                   \
    X(BUN_SCOPE, "JSLexicalEnvironment")                                                           \
    X(BUN_GLOBAL, "GlobalObject")                                                                  \
    X(HERMES_SHAPE, "HiddenClass")                                                                 \
    X(HERMES_PROPERTY_MAP, "DictPropertyMap")

/* Tried in this order, on strings that are no exact word. Cells and side data are no scopes. */
#define HF_PREFIX_WORDS(X)                                                                         \
    X(NAMED_REALM, "system / NativeContext / ")                                                    \
    X(NUMBERED_SCOPE, "system / Context / ")                                                       \
    X(CELL, "system / ContextCell")                                                                \
    X(SCOPE_DATA, "system / ContextSide")                                                          \
    X(SCOPE, "system / Context")                                                                   \
    X(UNCOMPILED, "system / UncompiledData")                                                       \
    X(FEEDBACK, "system / FeedbackVector")                                                         \
    X(SYMBOL_KEY, "<symbol")                                                                       \
    X(BOUND_ARGUMENT, "bound_argument_")                                                           \
    X(NODE_NATIVE, "Node / ")                                                                      \
    X(CPP_ROOTS, "C++ ")                                                                           \
    X(BUN_ARRAY, "Array (")                                                                        \
    X(HERMES_OBJECT, "Object(")

typedef enum {
    HF_WORD_NONE,
    HF_WORD_PAIR,     /* the name of an edge to a WeakMap's value */
    HF_WORD_CUT_PAIR, /* one that the value's text has made too long, or has broken into lines */
#define HF_WORD(name, text) HF_WORD_##name,
    HF_EXACT_WORDS(HF_WORD) HF_PREFIX_WORDS(HF_WORD)
#undef HF_WORD
} hf_word;

static inline bool hf_word_is_exact(hf_word word)
{
    return word >= HF_WORD_EMPTY && word < HF_WORD_NAMED_REALM;
}

/* Each string's hf_word. The caller frees it. */
uint8_t *hf_find_words(const hf_strings *strings);

/* "1 / part of key (K @3) -> value (V @5) pair in WeakMap (table @7)" */
typedef struct {
    hf_text identity; /* the same for both edges of a pair */
    uint64_t table_id;
} hf_pair_name;

/* False unless the name is whole and on one line. */
bool hf_parse_pair_name(hf_pair_name *out, hf_text name);

typedef struct {
    uint64_t id;
    hf_text name;
} hf_pair_key;

/* Needs only the start of the name. V8 writes its bare template if the whole would be very long. */
bool hf_parse_pair_key(hf_pair_key *out, hf_text name);

/* Whether a property's name is a symbol's, as "<symbol kCache>" is. */
bool hf_parse_symbol_key(hf_text *description, hf_text name);

/* Whether an edge from the root of handles is the console's: "12 / DevTools console". */
bool hf_is_console_handle(hf_text edge_name);

/* Whether ECMAScript or WebAssembly defines a class of this name. */
bool hf_is_language_class(hf_text name);

/* Buffer, ArrayBuffer, or a view of one. */
bool hf_is_buffer_class(hf_text name);

/* A node's name without "system / " or, in newer V8, "system / Script / " and the like. */
hf_text hf_without_system_prefix(hf_text name);

/* "Window" of "Window / https://example.com", and likewise for the classes of a window. */
hf_text hf_without_address(hf_text name);

/* Without what V8 adds to the names of a realm's own objects, as in "Window (global)". */
hf_text hf_without_realm_tag(hf_text name);

/* A function's name from its shared info's; empty if it is anonymous. */
hf_text hf_function_name(hf_text shared_name);

#endif
