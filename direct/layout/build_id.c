#include "direct/layout/build_id.h"

#include "direct/memory/elf_note.h"

static hf_text part_of(hf_text bytes, uint64_t offset, uint64_t length)
{
    return hf_text_take(hf_text_drop(bytes, offset), length);
}

/* Empty if none of the notes is a build id. */
static hf_text id_among(hf_text notes)
{
    for (hf_elf_note note; hf_next_elf_note(&note, &notes);)
        if (note.type == NT_GNU_BUILD_ID && hf_text_starts(note.owner, "GNU"))
            return hf_text_take(note.contents, HF_BUILD_ID_LIMIT);
    return hf_text_of("");
}

bool hf_build_id_in(hf_build_id *out, hf_text head)
{
    Elf64_Ehdr header;
    head = hf_text_take(head, HF_ELF_HEAD_BYTES);
    if (head.length < sizeof header || !hf_text_starts(head, ELFMAG))
        return false;
    memcpy(&header, head.data, sizeof header);
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_X86_64)
        return false;

    hf_text segments = part_of(head, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
    if (!segments.length)
        return false;
    uint64_t hash = hf_text_hash(segments);
    hf_text id = {(const char *)&hash, sizeof hash};
    for (Elf64_Phdr segment; segments.length >= sizeof segment;
         segments = hf_text_drop(segments, sizeof segment)) {
        memcpy(&segment, segments.data, sizeof segment);
        if (segment.p_type != PT_NOTE)
            continue;
        hf_text found = id_among(part_of(head, segment.p_offset, segment.p_filesz));
        id = found.length ? found : id;
    }
    *out = (hf_build_id){.length = (uint8_t)id.length};
    memcpy(out->bytes, id.data, id.length);
    return true;
}

bool hf_build_id_of(hf_build_id *out, const hf_space *space, const hf_mapped_file *file)
{
    char head[HF_ELF_HEAD_BYTES];
    return hf_space_read(head, space, file->start, sizeof head) &&
           hf_build_id_in(out, (hf_text){head, sizeof head});
}

const hf_mapped_file *hf_node_library(const hf_space *space)
{
    for (size_t i = 0; i < space->files.count; i++)
        if (hf_text_starts(hf_base_name(hf_text_of(space->files.items[i].path)), "libnode.so"))
            return &space->files.items[i];
    return NULL;
}
