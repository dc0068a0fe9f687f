/*
 * Where one build of V8 keeps what a direct read needs. direct/learn/ fills this in.
 *
 * A layout holds no pointers, so the cache stores its bytes. In one that passed
 * hf_layout_is_sound, every index is in range, every shift is under 32, and a field of an object
 * ends within HF_FIELD_REACH bytes of the object's start.
 */
#ifndef HF_DIRECT_LAYOUT_LAYOUT_H
#define HF_DIRECT_LAYOUT_LAYOUT_H

#include "heapsnap/graph.h"

/* What has been so in every V8 from 10.2 to 14.6. The learner refuses a build where it is not. */
enum {
    HF_PAGE_BYTES = 256 * 1024, /* the alignment of every page, and the size of a regular one */
    HF_WORD_BYTES = 8,          /* a small integer (Smi) is the upper half of a word */

    /* A block of global handles is its cells, and then the address of the next block. */
    HF_HANDLE_CELLS = 256,
    HF_HANDLE_CELL_BYTES = 32, /* the first word is the object */
    HF_HANDLE_INDEX_BYTE = 10, /* the cell's number in its block */
    HF_HANDLE_STATE_BYTE = 11,
    HF_HANDLE_STATE_MASK = 3,
    HF_HANDLE_STRONG = 1,
    HF_HANDLE_WEAK = 2,
    HF_HANDLE_ARGUMENT_BYTE = 16, /* these two are of a weak handle */
    HF_HANDLE_CALLBACK_BYTE = 24,

    HF_ETERNAL_BLOCK_WORDS = 256,

    /* The instance type of a string. */
    HF_STRING_SHAPE_MASK = 7,
    HF_STRING_SEQUENTIAL = 0,
    HF_STRING_CONS = 1,
    HF_STRING_EXTERNAL = 2,
    HF_STRING_SLICED = 3,
    HF_STRING_THIN = 5,
    HF_STRING_ONE_BYTE = 8,
    HF_STRING_UNCACHED = 16, /* an external string with no pointer to its characters */

    HF_TABLE_HEADER_WORDS = 3,  /* of a hash table, before its prefix and entries */
    HF_CONTEXT_SCOPE_WORD = 2,  /* its ScopeInfo */
    HF_CONTEXT_HEADER_WORDS = 4 /* before its extension, if it has one, and its variables */
};

/* Bytes from the start of an object, or of one of V8's C++ structures. */
typedef uint8_t hf_offset;
enum { HF_FIELD_REACH = UINT8_MAX + HF_WORD_BYTES };

/* Bytes from an isolate's Heap, which lies in the middle of the Isolate. */
typedef int32_t hf_heap_offset;

typedef struct {
    uint32_t mask; /* applies before the shift */
    uint8_t shift;
} hf_bit_field;

static inline uint32_t hf_bit_field_get(hf_bit_field field, uint32_t bits)
{
    return (bits & field.mask) >> field.shift;
}

typedef struct {
    uint16_t first, last;
} hf_type_range;

static inline bool hf_type_is_in(hf_type_range range, uint32_t type)
{
    return type >= range.first && type <= range.last;
}

/* Strings come first, then symbols. Proxies and then all other JavaScript objects come last. */
typedef struct {
    uint16_t first_nonstring, symbol, heap_number, oddball;
    uint16_t map, scope_info, shared_info, script, property_cell, accessor_pair, accessor_info;
    uint16_t ephemeron_table, name_to_index_table, native_context, weak_cell;
    uint16_t proxy, object, array, global_object, array_buffer, regexp;
    uint16_t bound_function;
    hf_type_range contexts, functions, uncompiled_data;
} hf_instance_types;

/* The fields that the reader interprets. A field is a tagged word unless a comment says more. */
typedef struct {
    struct {
        hf_offset type;           /* 16 bits */
        hf_offset words;          /* 8 bits: an instance's size, or 0 if it varies */
        hf_offset first_property; /* 8 bits: the word of the first property inside an instance */
        hf_offset bits2, bits3;   /* 8 and 32 bits */
        hf_offset prototype, constructor, descriptors;
        hf_bit_field elements_kind;                  /* in bits2 */
        hf_bit_field is_dictionary, own_descriptors; /* in bits3 */
    } map;
    struct {
        hf_offset entries;                               /* three words each: key, details, value */
        hf_bit_field index, is_constant, representation; /* in the details' Smi */
        uint8_t double_representation;
    } descriptors;
    struct {
        hf_offset properties, elements;
        uint8_t packed_kind, holey_kind, dictionary_kind;
    } object;
    struct {
        hf_offset items;
        hf_offset name_entries, number_entries; /* of dictionaries: key, value, details */
    } array;
    struct {
        hf_offset shared, prototype_or_map;
    } function;
    struct {
        hf_offset name_or_scope, script, data;
    } shared;
    struct {
        hf_offset inferred_name, start; /* the start has 32 bits */
    } uncompiled;
    struct {
        hf_offset name, source, id; /* the id is 32 bits: the upper half of a Smi */
    } script;
    struct {
        hf_offset flags; /* 32 bits */
        hf_offset local_count, names;
        hf_offset start; /* or 0, where the position follows the function's name */
        hf_bit_field has_extension;
    } scope;
    struct {
        hf_offset length; /* 32 bits */
        hf_offset characters, first, second, parent, offset, actual;
        hf_offset resource; /* a raw address; that of the characters follows it */
    } string;
    struct {
        hf_offset name, flags; /* the flags have 32 bits */
        uint32_t private_mask;
        uint32_t class_member_mask; /* a private member, such as #size, or its class's brand */
    } symbol;
    struct {
        hf_offset length, store; /* raw words */
    } array_buffer;
    struct {
        hf_offset name, value;
    } cell;
    struct {
        hf_offset getter, setter;
    } accessors;
    struct {
        hf_offset target, holdings; /* the first two arguments of FinalizationRegistry.register */
    } weak_cell;
    struct {
        hf_offset kind;
        int32_t hole_kind; /* or -1, where the hole is not an oddball */
    } oddball;
    hf_offset regexp_source, native_context_global;
} hf_object_layout;

/* A page's metadata. Each field is a raw word. */
typedef struct {
    bool is_indirect;  /* the metadata is not at the page's start, but behind a pointer there */
    hf_offset pointer; /* that pointer */
    hf_offset start, end, heap, allocated_bytes;
    hf_offset owner; /* its space */
} hf_page_layout;

enum { HF_ROOT_VECTOR_LIMIT = 4 };

typedef struct {
    hf_heap_offset gc_state; /* 32 bits, which are 0 outside a collection */
    hf_heap_offset roots_start, roots_end;

    /*
     * The lowest address that the isolate's code may use of its stack. A worker's lies inside the
     * mapping of its thread's stack. The main thread's may lie below, where nothing is mapped yet.
     */
    hf_heap_offset stack_limit;

    /* The bytes that the old generation may grow to. A read does not need it. */
    struct {
        bool is_known;
        bool is_indirect; /* `at` is a pointer to a structure that has it at `inside` */
        hf_heap_offset at;
        hf_offset inside;
    } old_limit;

    /* The object caches. Each is the address of its first word, and then that of its end. */
    hf_heap_offset root_vectors[HF_ROOT_VECTOR_LIMIT];
    uint8_t root_vector_count;

    /* Three pointers lead to the first block of global handles. */
    struct {
        hf_heap_offset owner;
        hf_offset space, first_block;
    } global_handles;

    /* `owner` leads to a vector, laid out as an object cache is, of blocks of handles. */
    struct {
        hf_heap_offset owner;
        hf_offset blocks;
    } eternal_handles;

    /* A ring of `capacity` words, of which `size` are in use from index `start`. */
    struct {
        hf_heap_offset queue;
        hf_offset ring, capacity, size, start;
    } microtasks;

    /* `owner` leads to an array of `count` blocks. The last is in use up to the address `next`. */
    struct {
        hf_heap_offset owner, next;
        hf_offset blocks, count;
        uint16_t block_bytes;
    } local_handles;
} hf_isolate_layout;

/* What this build's own snapshots do, so that a direct read can do the same. */
typedef struct {
    bool read_only_is_free;    /* objects on read-only pages have size 0 */
    bool counts_external_text; /* an external string's size includes its characters */
    bool user_root_is_context; /* the root leads to native contexts, not to global objects */
} hf_snapshot_habits;

/* The size of an object whose map gives none: header + count * element, rounded up. */
typedef struct {
    hf_bit_field count; /* in the 32 bits at count_offset */
    hf_offset count_offset;
    uint8_t element_bytes; /* 0 if no rule is known: the object then ends at the next one */
    uint8_t header_bytes;
    uint8_t alignment; /* a power of two */
} hf_size_rule;

static inline uint64_t hf_size_by_rule(const hf_size_rule *rule, uint32_t count_bits)
{
    uint64_t count = hf_bit_field_get(rule->count, count_bits);
    uint64_t slack = rule->alignment - 1U;
    return (rule->header_bytes + count * rule->element_bytes + slack) & ~slack;
}

/* An edge type for words that V8's snapshot does not follow. They keep nothing alive. */
enum { HF_EDGE_IGNORED = HF_EDGE_FOREIGN };

/* The edge that V8's snapshot makes of a word, and what it then calls the edge's target. */
typedef struct {
    uint16_t name;        /* 0 for a numbered edge */
    uint16_t tag;         /* the target's name, if has_tag and the target has no better one */
    uint16_t target_type; /* the instance type that an exception is for */
    uint16_t exception;   /* the next rule for this word, or 0 */
    uint8_t edge_type;    /* an hf_edge_type */
    uint8_t tag_type;     /* an hf_node_type */
    bool has_tag;
} hf_field_rule;

typedef struct {
    bool is_known;        /* it was seen; else the rest is a guess from its place among the types */
    uint8_t node_type;    /* an hf_node_type */
    uint8_t item_edge;    /* the edge type of words that have no rule, if the size varies */
    uint8_t first_item;   /* the word that a numbered edge calls 0 */
    uint8_t tagged_bytes; /* raw data starts here; 0 if any word may be a pointer */
    uint16_t name;
    uint16_t first_field, field_count; /* its rules, one for each word from word 0 */
    hf_size_rule size;
} hf_type_rule;

enum {
    HF_BUILD_ID_LIMIT = 32,
    HF_TYPE_LIMIT = 4096,
    HF_FIELD_RULE_LIMIT = 8192,
    HF_LAYOUT_NAME_LIMIT = 2048,
    HF_LAYOUT_NAME_BYTES = 32768,
};

/* Of the file that holds V8: the Node binary, or its libnode.so. */
typedef struct {
    uint8_t length;
    uint8_t bytes[HF_BUILD_ID_LIMIT];
} hf_build_id;

typedef struct {
    hf_build_id build_id;
    hf_instance_types type;
    hf_object_layout at;
    hf_page_layout page;
    hf_isolate_layout isolate;
    hf_snapshot_habits habits;

    hf_type_rule types[HF_TYPE_LIMIT]; /* by instance type */
    hf_field_rule fields[HF_FIELD_RULE_LIMIT];
    uint16_t field_count;

    /* The names in the rules. Name 0 is empty. */
    uint16_t name_ends[HF_LAYOUT_NAME_LIMIT];
    uint16_t name_count;
    char name_bytes[HF_LAYOUT_NAME_BYTES];
} hf_layout;

static inline hf_text hf_layout_name(const hf_layout *layout, uint16_t name)
{
    size_t start = name ? layout->name_ends[name - 1] : 0;
    return (hf_text){layout->name_bytes + start, layout->name_ends[name] - start};
}

/* The rule for a word that points to an object of `target_type`, or NULL past the type's rules. */
static inline const hf_field_rule *hf_field_rule_of(const hf_layout *layout,
                                                    const hf_type_rule *type, uint64_t word,
                                                    uint32_t target_type)
{
    if (word >= type->field_count)
        return NULL;
    const hf_field_rule *usual = &layout->fields[type->first_field + word];
    for (uint16_t i = usual->exception; i; i = layout->fields[i].exception)
        if (layout->fields[i].target_type == target_type)
            return &layout->fields[i];
    return usual;
}

/* Whether a layout keeps the promises at the top of this file. It may still be wrong. */
bool hf_layout_is_sound(const hf_layout *layout);

#endif
