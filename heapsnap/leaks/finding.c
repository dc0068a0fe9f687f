#include "heapsnap/leaks/finding.h"

hf_place hf_place_new(const hf_files *files, hf_text path, uint32_t line, hf_text function)
{
    hf_sink file = {0};
    hf_write_location(&file, files, path, 0);
    return (hf_place){hf_text_copy(path), hf_sink_take(&file),
                      function.length ? hf_text_copy(function) : NULL, line};
}

static char *copy_of(const char *text)
{
    return text ? hf_text_copy(hf_text_of(text)) : NULL;
}

hf_place hf_place_copy(hf_place place)
{
    return (hf_place){copy_of(place.path), copy_of(place.file), copy_of(place.function),
                      place.line};
}

bool hf_place_is_in_app(hf_place place)
{
    return place.path && hf_kind_of_script(hf_text_of(place.path)) == HF_KIND_APP_CODE;
}

bool hf_is_same_line(hf_place a, hf_place b)
{
    return a.path && b.path && a.line == b.line && strcmp(a.path, b.path) == 0;
}

void hf_place_clear(hf_place *place)
{
    hf_free(place->path);
    hf_free(place->file);
    hf_free(place->function);
    *place = (hf_place){0};
}

void hf_finding_set_package(hf_finding *finding, hf_text path)
{
    hf_text name = hf_package_in_path(path);
    if (!name.length)
        return;
    hf_package_clear(&finding->package);
    finding->package = hf_package_of(path, name);
}

void hf_places_clear(hf_places *places)
{
    for (size_t i = 0; i < places->count; i++)
        hf_place_clear(&places->items[i]);
    hf_free(places->items);
    *places = (hf_places){0};
}

void hf_finding_clear(hf_finding *finding)
{
    hf_finding *f = finding;
    for (size_t i = 0; i < f->stack.count; i++) {
        hf_place_clear(&f->stack.items[i].place);
        hf_free(f->stack.items[i].source);
    }
    hf_free(f->stack.items);
    for (size_t i = 0; i < f->parts.count; i++) {
        hf_free(f->parts.items[i].name);
        hf_free(f->parts.items[i].class_name);
    }
    for (size_t i = 0; i < f->wrappers.count; i++)
        hf_free(f->wrappers.items[i].class_name);
    hf_free(f->wrappers.items);
    for (size_t i = 0; i < f->references.count; i++) {
        hf_free(f->references.items[i].holder);
        hf_free(f->references.items[i].package);
        hf_place_clear(&f->references.items[i].place);
    }
    hf_free(f->references.items);
    void *blocks[] = {f->holder,
                      f->holder_class,
                      f->path,
                      f->target,
                      f->bytes,
                      f->entry_counts,
                      f->retention.subject,
                      f->payload.subject,
                      f->callback.name,
                      f->entry_class,
                      f->key_class,
                      f->parts.items,
                      f->own_code.name,
                      f->declarer,
                      f->stale_file,
                      f->allocated_at,
                      f->used};
    for (size_t i = 0; i < HF_COUNT(blocks); i++)
        hf_free(blocks[i]);
    hf_place_clear(&f->callback.place);
    hf_place_clear(&f->own_code.place);
    hf_place_clear(&f->declared);
    hf_place_clear(&f->grows_at);
    hf_place_clear(&f->app_code);
    hf_place_clear(&f->bound.place);
    hf_places_clear(&f->writes);
    hf_places_clear(&f->uses);
    hf_package_clear(&f->package);
    hf_names_clear(&f->other_holders);
    hf_names_clear(&f->samples);
    hf_names_clear(&f->native_stack);
    *finding = (hf_finding){0};
}

void hf_findings_clear(hf_findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        hf_finding_clear(&findings->items[i]);
    hf_free(findings->items);
    *findings = (hf_findings){0};
}
