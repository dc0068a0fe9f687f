/* The names and places of functions, and the names of the variables in their scopes. */
#ifndef HF_DIRECT_GRAPH_FUNCTIONS_H
#define HF_DIRECT_GRAPH_FUNCTIONS_H

#include "direct/graph/builder.h"

/* The string that a SharedFunctionInfo has for its name, which may be no object. */
hf_object hf_declared_name(const hf_objects *objects, hf_object shared);

/* That, or else the name that V8 made up from the code around the function, such as "a.b". */
hf_object hf_debug_name(const hf_objects *objects, hf_object shared);

/* `index` is the script's in the graph. The line and column are 0 if they are not known. */
hf_location hf_locate_position(const hf_builder *builder, hf_object script, uint32_t index,
                               uint32_t position);

/* `word` points to a SharedFunctionInfo. */
hf_naming hf_naming_of_shared(hf_builder_thread *thread, uint64_t word);

static inline hf_naming hf_naming_of_function(hf_builder_thread *thread, hf_object function)
{
    return hf_naming_of_shared(thread, hf_word_of(function, thread->layout->at.function.shared));
}

/* The labels of a context's words from HF_CONTEXT_HEADER_WORDS on. HF_NONE marks no variable. */
typedef struct {
    const hf_label *labels; /* valid until the next call */
    size_t count;
} hf_variables;

/* `word` points to the ScopeInfo of a context that has this many words. */
hf_variables hf_variables_of(hf_builder_thread *thread, uint64_t word, uint64_t words);

#endif
