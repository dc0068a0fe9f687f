/* Rewrites the tables through which ELF files call each other. */
#include "live/outside/library/library.h"

#include <link.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 4096, MOST_HOOKS = 16 };

typedef struct {
    uintptr_t base, start, end;
    uintptr_t locked_start, locked_end; /* the pages that the loader has made read-only */
    const Elf64_Sym *symbols;
    const char *names;
    struct {
        const Elf64_Rela *items;
        size_t count;
    } tables[2];
} image;

typedef struct {
    const hf_hook *hooks;
    enum { LEARN, HOOK, UNHOOK } step;
    uintptr_t originals[MOST_HOOKS];
} job;

static void *pointer_to(uintptr_t address)
{
    return (void *)address; // NOLINT(performance-no-int-to-ptr): ELF gives addresses as numbers
}

static uintptr_t page_of(uintptr_t address)
{
    return address - address % PAGE_BYTES;
}

static void read_dynamic_section(image *file, const Elf64_Dyn *entry)
{
    for (; entry->d_tag != DT_NULL; entry++) {
        uintptr_t value = entry->d_un.d_val;
        /* glibc has added the base to these addresses, and musl has not. */
        const void *address = pointer_to(value < file->base ? value + file->base : value);
        if (entry->d_tag == DT_SYMTAB)
            file->symbols = address;
        else if (entry->d_tag == DT_STRTAB)
            file->names = address;
        else if (entry->d_tag == DT_JMPREL || entry->d_tag == DT_RELA)
            file->tables[entry->d_tag == DT_RELA].items = address;
        else if (entry->d_tag == DT_PLTRELSZ || entry->d_tag == DT_RELASZ)
            file->tables[entry->d_tag == DT_RELASZ].count = value / sizeof(Elf64_Rela);
    }
}

static image image_of(const struct dl_phdr_info *info)
{
    image file = {.base = info->dlpi_addr, .start = UINTPTR_MAX};
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const Elf64_Phdr *header = &info->dlpi_phdr[i];
        uintptr_t start = file.base + header->p_vaddr;
        uintptr_t end = start + header->p_memsz;
        if (header->p_type == PT_DYNAMIC) {
            read_dynamic_section(&file, pointer_to(start));
        } else if (header->p_type == PT_GNU_RELRO) {
            file.locked_start = page_of(start);
            file.locked_end = page_of(end);
        } else if (header->p_type == PT_LOAD) {
            file.start = start < file.start ? start : file.start;
            file.end = end > file.end ? end : file.end;
        }
    }
    return file;
}

static bool contains(const image *file, uintptr_t address)
{
    return address >= file->start && address < file->end;
}

static void store(const image *file, uintptr_t slot, uintptr_t value)
{
    bool is_locked = slot >= file->locked_start && slot < file->locked_end;
    void *page = pointer_to(page_of(slot));
    if (is_locked && mprotect(page, PAGE_BYTES, PROT_READ | PROT_WRITE) != 0)
        return;
    __atomic_store_n((uintptr_t *)pointer_to(slot), value, __ATOMIC_RELEASE);
    if (is_locked)
        (void)mprotect(page, PAGE_BYTES, PROT_READ);
}

/* A slot that leads to another function of the same name, as an addon's own malloc, is left. */
static void visit_slot(job *work, const image *file, const Elf64_Rela *relocation, size_t hook)
{
    uintptr_t slot = file->base + relocation->r_offset;
    uintptr_t value = *(uintptr_t *)pointer_to(slot);
    uintptr_t replacement = (uintptr_t)work->hooks[hook].replacement;
    uintptr_t *original = &work->originals[hook];
    bool is_unbound = file->symbols[ELF64_R_SYM(relocation->r_info)].st_shndx == SHN_UNDEF &&
                      ELF64_R_TYPE(relocation->r_info) == R_X86_64_JUMP_SLOT &&
                      contains(file, value);
    if (work->step == LEARN)
        *original = value;
    else if (work->step == HOOK && *original && (value == *original || is_unbound))
        store(file, slot, replacement);
    else if (work->step == UNHOOK && value == replacement)
        store(file, slot, *original);
}

static void visit_relocation(job *work, const image *file, const Elf64_Rela *relocation)
{
    uint64_t type = ELF64_R_TYPE(relocation->r_info);
    if (type != R_X86_64_JUMP_SLOT && (type != R_X86_64_GLOB_DAT || work->step == LEARN))
        return;
    const char *name = file->names + file->symbols[ELF64_R_SYM(relocation->r_info)].st_name;
    for (size_t i = 0; i < MOST_HOOKS && work->hooks[i].name; i++)
        if (strcmp(name, work->hooks[i].name) == 0 &&
            !(work->hooks[i].spares_v8 && contains(file, hf_address_in_v8())))
            visit_slot(work, file, relocation, i);
}

static int visit_file(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    job *work = context;
    image file = image_of(info);
    bool is_ours = contains(&file, (uintptr_t)visit_file);
    /* The unwinder allocates while it holds a lock, which taking a sample would wait for. */
    bool is_unwinder = info->dlpi_name && strstr(info->dlpi_name, "libgcc_s");
    if (is_ours != (work->step == LEARN) || is_unwinder || !file.symbols || !file.names)
        return 0;
    for (size_t i = 0; i < 2; i++)
        for (size_t j = 0; file.tables[i].items && j < file.tables[i].count; j++)
            visit_relocation(work, &file, &file.tables[i].items[j]);
    return 0;
}

/* Our own table has the true addresses, where `&malloc` may be a stub in the executable. */
void hf_set_hooks(const hf_hook *hooks, bool is_on)
{
    job work = {hooks, LEARN, {0}};
    (void)dl_iterate_phdr(visit_file, &work);
    work.step = is_on ? HOOK : UNHOOK;
    (void)dl_iterate_phdr(visit_file, &work);
}
