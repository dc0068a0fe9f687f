/* Stands for library/ where that is not built: anywhere but on Linux for x86-64. */
#include "base/text.h"

const hf_text hf_outside_library = {"", 0};
