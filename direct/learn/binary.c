#include "direct/learn/binary.h"

#include <elf.h>
#include <sys/stat.h>
#include <unistd.h>

/* Node's largest table, that of its symbols' names, has about 5 MB. */
enum { MOST_TABLE_BYTES = 64 << 20 };

/* A signature may follow the last part of a file. A packed application is far larger. */
enum { MOST_TRAILING_BYTES = 1024 };

/* V8 exports about 500 constants. */
enum { MOST_CONSTANTS = 8192, LONGEST_NAME = 256 };

typedef struct {
    int descriptor;
    uint64_t bytes;
    Elf64_Ehdr header;
    Elf64_Phdr *segments;
    Elf64_Shdr *sections;
} elf_file;

static bool read_at(void *out, const elf_file *file, uint64_t offset, size_t bytes)
{
    return offset <= file->bytes &&
           pread(file->descriptor, out, bytes, (off_t)offset) == (ssize_t)bytes;
}

/* A copy of part of the file, with a NUL after it, or NULL. */
static void *read_table(const elf_file *file, uint64_t offset, uint64_t bytes)
{
    if (bytes > HF_MIN(file->bytes, MOST_TABLE_BYTES))
        return NULL;
    char *table = HF_NEW_ZEROED(char, bytes + 1);
    if (read_at(table, file, offset, bytes))
        return table;
    hf_free(table);
    return NULL;
}

/* A constant that is 0 may have no bytes in the file. False if the file ends before its bytes. */
static bool read_value(int32_t *out, const elf_file *file, uint64_t address)
{
    *out = 0;
    for (size_t i = 0; i < file->header.e_phnum; i++) {
        const Elf64_Phdr *segment = &file->segments[i];
        uint64_t offset = address - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && offset < segment->p_filesz)
            return read_at(out, file, segment->p_offset + offset, sizeof *out);
    }
    return true;
}

static void add_symbol(hf_binary *binary, const elf_file *file, const Elf64_Sym *symbol,
                       hf_text name)
{
    bool is_defined = symbol->st_shndx != SHN_UNDEF;
    if (hf_text_is(name, "_ZN4node5StartEiPPc")) {
        binary->defines_node_start = is_defined;
        binary->imports_node_start = !is_defined;
    }
    int32_t value = 0;
    if (is_defined && binary->values.count < MOST_CONSTANTS && hf_text_consume(&name, "v8dbg_") &&
        read_value(&value, file, symbol->st_value)) {
        hf_strings_append(&binary->names, name);
        HF_PUSH(&binary->values, value);
    }
}

/* Reads the dynamic symbols, which `strip` keeps. */
static bool read_symbols(hf_binary *binary, const elf_file *file)
{
    const Elf64_Shdr *table = NULL;
    for (size_t i = 0; i < file->header.e_shnum; i++)
        if (file->sections[i].sh_type == SHT_DYNSYM)
            table = &file->sections[i];
    if (!table)
        return true;
    if (table->sh_link >= file->header.e_shnum)
        return false;

    const Elf64_Shdr *name_table = &file->sections[table->sh_link];
    Elf64_Sym *symbols = read_table(file, table->sh_offset, table->sh_size);
    char *names = read_table(file, name_table->sh_offset, name_table->sh_size);
    bool is_read = symbols && names;
    for (size_t i = 0; is_read && i < table->sh_size / sizeof *symbols; i++) {
        const char *name = names + HF_MIN(symbols[i].st_name, name_table->sh_size);
        add_symbol(binary, file, &symbols[i], (hf_text){name, strnlen(name, LONGEST_NAME)});
    }
    hf_free(symbols);
    hf_free(names);
    return is_read;
}

/* Node's single executable applications keep their program in a note. */
static bool has_application_note(const elf_file *file, const Elf64_Phdr *segment)
{
    enum { MOST_NOTES = 64 };
    struct {
        Elf64_Nhdr header;
        char name[sizeof "NODE_SEA_BLOB"];
    } note;
    uint64_t at = 0;
    for (int i = 0; i < MOST_NOTES && at < segment->p_filesz &&
                    read_at(&note, file, segment->p_offset + at, sizeof note);
         i++) {
        if (memcmp(note.name, "NODE_SEA_BLOB", sizeof note.name) == 0)
            return true;
        at += sizeof note.header + (note.header.n_namesz + UINT64_C(3)) / 4 * 4 +
              (note.header.n_descsz + UINT64_C(3)) / 4 * 4;
    }
    return false;
}

/* Other packers, such as pkg and nexe, put the program after the end of the ELF file. */
static bool has_application(const elf_file *file)
{
    uint64_t end = file->header.e_shoff + file->header.e_shnum * sizeof(Elf64_Shdr);
    for (size_t i = 0; i < file->header.e_shnum; i++)
        if (file->sections[i].sh_type != SHT_NOBITS)
            end = HF_MAX(end, file->sections[i].sh_offset + file->sections[i].sh_size);
    for (size_t i = 0; i < file->header.e_phnum; i++) {
        const Elf64_Phdr *segment = &file->segments[i];
        if (segment->p_type == PT_NOTE && has_application_note(file, segment))
            return true;
        end = HF_MAX(end, segment->p_offset + segment->p_filesz);
    }
    return end < file->bytes && file->bytes - end > MOST_TRAILING_BYTES;
}

hf_status hf_binary_read(hf_binary *out, int descriptor, hf_error *err)
{
    *out = (hf_binary){0};
    struct stat facts;
    char head[HF_ELF_HEAD_BYTES];
    bool is_file = fstat(descriptor, &facts) == 0 && S_ISREG(facts.st_mode);
    ssize_t length = is_file ? pread(descriptor, head, sizeof head, 0) : 0;
    if (length <= 0 || !hf_build_id_in(&out->build_id, (hf_text){head, (size_t)length}))
        return hf_fail(err, HF_USAGE, HF_NO_OFFSET, "it is not a program for Linux on x86-64");

    elf_file file = {.descriptor = descriptor, .bytes = (uint64_t)facts.st_size};
    const Elf64_Ehdr *header = memcpy(&file.header, head, sizeof file.header);
    file.segments = read_table(&file, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr));
    file.sections = read_table(&file, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr));
    bool is_read = file.segments && file.sections && read_symbols(out, &file);
    out->has_application = is_read && has_application(&file);
    hf_free(file.segments);
    hf_free(file.sections);
    return is_read ? HF_OK
                   : hf_fail(err, HF_USAGE, HF_NO_OFFSET, "it is damaged, or has been cut short");
}

void hf_binary_clear(hf_binary *binary)
{
    hf_strings_clear(&binary->names);
    hf_free(binary->values.items);
    *binary = (hf_binary){0};
}

static bool matches(hf_text name, const char *pattern)
{
    const char *star = strchr(pattern, '*');
    if (!star)
        return hf_text_is(name, pattern);
    return hf_text_consume_text(&name, (hf_text){pattern, (size_t)(star - pattern)}) &&
           hf_text_ends(name, star + 1);
}

bool hf_binary_constant(int32_t *out, const hf_binary *binary, const char *pattern)
{
    bool is_found = false;
    for (uint32_t i = 0; i < binary->values.count; i++) {
        if (!matches(hf_strings_get(&binary->names, i), pattern))
            continue;
        if (is_found && *out != binary->values.items[i])
            return false;
        *out = binary->values.items[i];
        is_found = true;
    }
    return is_found;
}
