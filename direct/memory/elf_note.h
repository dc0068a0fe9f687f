/* The notes of an ELF file, where a binary has its build id and a core has its threads. */
#ifndef HF_DIRECT_MEMORY_ELF_NOTE_H
#define HF_DIRECT_MEMORY_ELF_NOTE_H

#include "base/text.h"

#include <elf.h>

typedef struct {
    uint32_t type;
    hf_text owner, contents; /* cut short where the notes end */
} hf_elf_note;

/* Removes the first note. False if there is none. */
static inline bool hf_next_elf_note(hf_elf_note *out, hf_text *notes)
{
    const uint64_t slack = 3;
    Elf64_Nhdr header;
    if (notes->length < sizeof header)
        return false;
    memcpy(&header, notes->data, sizeof header);
    hf_text owner = hf_text_drop(*notes, sizeof header);
    hf_text contents = hf_text_drop(owner, (header.n_namesz + slack) & ~slack);
    *notes = hf_text_drop(contents, (header.n_descsz + slack) & ~slack);
    *out = (hf_elf_note){header.n_type, hf_text_take(owner, header.n_namesz),
                         hf_text_take(contents, header.n_descsz)};
    return true;
}

#endif
