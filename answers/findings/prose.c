#include "answers/findings/prose.h"

#include "base/units.h"
#include "heapsnap/leaks/cause.h"

#include <math.h>

static void end_line(hf_names *out, hf_sink *line)
{
    if (line->length)
        HF_PUSH(out, hf_sink_take(line));
    hf_sink_free(line);
}

static void write_list(hf_sink *out, const hf_names *items)
{
    for (size_t i = 0; i < items->count; i++)
        hf_sink_printf(out, "%s%s", i ? ", " : "", items->items[i]);
}

void hf_write_place(hf_sink *out, hf_place place)
{
    hf_sink_puts(out, place.file);
    if (place.line)
        hf_sink_printf(out, ":%u", (unsigned)place.line);
}

static void write_place_in_function(hf_sink *out, hf_place place)
{
    hf_write_place(out, place);
    if (place.function)
        hf_sink_printf(out, ", in %s", place.function);
}

void hf_write_definition(hf_sink *out, hf_definition function)
{
    if (function.name)
        hf_sink_printf(out, "%s (", function.name);
    else
        hf_sink_printf(out, "%s ", function.place.line ? "the function at" : "a function in");
    write_place_in_function(out, function.place);
    hf_sink_puts(out, function.name ? ")" : "");
}

static int64_t entries_added(const hf_finding *f)
{
    return f->entry_counts ? f->entry_counts[f->snapshot_count - 1] - f->entry_counts[0] : 0;
}

static const char *entry_noun(const hf_finding *f, bool is_one)
{
    const hf_cause_descriptor *cause = hf_describe_cause(f->retention.cause);
    if (cause->entry)
        return is_one ? cause->entry : cause->entries;
    if (f->entry_is_function && !f->key_class)
        return is_one ? "function" : "functions";
    return is_one ? "entry" : "entries";
}

/* "gains 1 listener and 2.1 kB a call", or "1 entry and 80 B every 10 seconds". */
static void write_rate_by(hf_sink *out, const hf_finding *f, double units, const char *unit)
{
    double entries = (double)entries_added(f);
    double step = entries > 0 ? HF_MAX(round(units / entries), 1) : 1;
    double bytes = (double)(f->bytes[f->snapshot_count - 1] - f->bytes[0]);
    int64_t each = llround(entries * step / units);
    hf_sink_puts(out, "gains ");
    if (each > 0)
        hf_sink_printf(out, "%s %s and ", hf_count_text(each).text, entry_noun(f, each == 1));
    hf_sink_puts(out, hf_bytes_text(HF_MAX(llround(bytes * step / units), 1)).text);
    if (step > 1)
        hf_sink_printf(out, " every %s %ss", hf_count_text((int64_t)step).text, unit);
    else
        hf_sink_printf(out, " a %s", unit);
}

void hf_write_rate(hf_sink *out, const hf_finding *finding)
{
    if (finding->calls) {
        write_rate_by(out, finding, (double)finding->calls * (double)(finding->snapshot_count - 1),
                      finding->is_of_page ? "round" : "call");
        return;
    }
    if (finding->seconds > 0) {
        write_rate_by(out, finding, finding->seconds, "second");
        return;
    }
    int64_t intervals = (int64_t)finding->snapshot_count - 1;
    int64_t entries = (entries_added(finding) + intervals / 2) / intervals;
    hf_sink_printf(out, "%s %s", intervals == 1 ? "gained" : "gains",
                   hf_bytes_text((finding->bytes[intervals] - finding->bytes[0]) / intervals).text);
    if (entries > 0)
        hf_sink_printf(out, " and %s %s", hf_count_text(entries).text,
                       entry_noun(finding, entries == 1));
    hf_sink_puts(out, intervals == 1 ? "" : " per interval");
}

static void write_own_code(hf_sink *out, hf_definition code)
{
    hf_sink_puts(out, code.is_class ? "one " : "");
    hf_write_definition(out, code);
}

/* Returns false if its class would say nothing. */
static bool write_entry(hf_sink *out, const hf_finding *f, bool has_said_callback)
{
    if (f->key_class)
        hf_sink_printf(out, " is one %s key and ", f->key_class);
    else if ((f->entry_is_plain && f->parts.count) || (has_said_callback && f->callback.is_entry))
        return false;
    else
        hf_sink_puts(out, " is ");
    if (f->own_code.is_entry && f->own_code.place.path)
        write_own_code(out, f->own_code);
    else if (f->callback.is_entry && f->callback.place.path)
        hf_write_definition(out, f->callback);
    else
        hf_sink_printf(out, "one %s", f->entry_class);
    return true;
}

static void write_entries(hf_sink *out, const hf_finding *f, bool has_said_callback)
{
    if (!f->entry_class || entries_added(f) <= 0)
        return;
    hf_sink_puts(out, "each entry");
    bool has_class = write_entry(out, f, has_said_callback);
    for (size_t i = 0; i < f->parts.count; i++) {
        hf_entry_part part = f->parts.items[i];
        const char *lead = has_class ? ", holding " : " holds ";
        hf_sink_printf(out, "%s%s%s%s", i ? ", " : lead, part.name ? part.name : "",
                       part.name ? ": " : "",
                       part.is_realm ? "a whole vm context or frame" : part.class_name);
    }
    int64_t each = (f->bytes[f->snapshot_count - 1] - f->bytes[0]) / entries_added(f);
    hf_sink_printf(out, has_class || f->parts.count ? " (%s in all)" : " takes %s",
                   hf_bytes_text(each).text);
}

static void write_own_part(hf_sink *out, const hf_finding *f, bool has_said_callback)
{
    hf_definition code = f->own_code;
    if (!code.place.path || code.is_entry ||
        (has_said_callback && hf_is_same_line(code.place, f->callback.place)))
        return;
    hf_sink_puts(out, "your code in it: ");
    hf_sink_puts(out, code.is_class ? "the class " : "");
    hf_write_definition(out, code);
}

/* The first is the finding's holder, whose line and package are told as for any other. */
static void tell_references(hf_names *out, const hf_references *references)
{
    if (references->count == 1 && references->items[0].is_chain)
        HF_PUSH(out, hf_format("through that reference, each one keeps the one before it"));
    if (references->count > 1)
        HF_PUSH(out, hf_format("they are freed only when all %zu of these references are cleared:",
                               references->count));
    for (size_t i = 0; references->count > 1 && i < references->count; i++) {
        hf_reference reference = references->items[i];
        hf_sink line = {0};
        hf_sink_printf(&line, "- %s", reference.holder);
        if (reference.place.path) {
            hf_sink_puts(&line, reference.place.line ? ", at " : ", in ");
            hf_write_place(&line, reference.place);
        }
        end_line(out, &line);
    }
}

void hf_tell_what(hf_names *out, const hf_finding *finding)
{
    const hf_finding *f = finding;
    hf_sink line = {0};
    if (f->holder_count > 1)
        HF_PUSH(out, hf_format("that is the same field in %s objects, added up",
                               hf_count_text(f->holder_count).text));
    hf_write_cause(&line, f, f->retention);
    end_line(out, &line);
    tell_references(out, &f->references);
    hf_write_cause(&line, f, f->payload);
    end_line(out, &line);
    bool has_said_callback = hf_cause_names_callback(f->retention.cause) && f->callback.place.path;
    write_entries(&line, f, has_said_callback);
    end_line(out, &line);
    write_own_part(&line, f, has_said_callback);
    end_line(out, &line);
    if (f->samples.count)
        hf_sink_printf(&line, "some of the newest %s: ", f->samples_are_keys ? "keys" : "values");
    write_list(&line, &f->samples);
    end_line(out, &line);
    if (f->other_holders.count)
        hf_sink_puts(&line, "growing with it, and counted here: ");
    write_list(&line, &f->other_holders);
    end_line(out, &line);
}

void hf_write_declaration(hf_sink *out, const hf_finding *f)
{
    if (!f->declared.path)
        return;
    const char *at = f->declared.line ? "at" : "in";
    if (f->declaration_type == HF_DECLARED_VARIABLE && f->holder &&
        strcmp(f->declarer, f->holder) == 0)
        hf_sink_printf(out, "declared %s ", at);
    else if (f->declaration_type == HF_DECLARED_VARIABLE)
        hf_sink_printf(out, "%s is declared %s ", f->declarer, at);
    else if (f->declaration_type == HF_DECLARED_LOCAL)
        hf_sink_printf(out, "a local variable of %s, ", f->declarer);
    else if (f->declaration_type == HF_DECLARED_FIELD)
        hf_sink_printf(out, "in a field of %s, declared %s ", f->declarer, at);
    else
        hf_sink_printf(out, "in a field of %s, which is defined %s ", f->declarer, at);
    write_place_in_function(out, f->declared);
}

static void write_package(hf_sink *out, hf_package package)
{
    hf_sink_printf(out, "%s%s%s", package.name, package.version ? " " : "",
                   package.version ? package.version : "");
    if (package.dependent)
        hf_sink_printf(out, ", which your dependency %s brings in", package.dependent);
}

static void write_additions(hf_sink *out, const hf_finding *f)
{
    if (f->grows_at.path) {
        hf_sink_puts(out, "added at ");
        write_place_in_function(out, f->grows_at);
        return;
    }
    for (size_t i = 0; i < f->writes.count; i++) {
        hf_sink_puts(out, i ? " or " : "added at ");
        hf_write_place(out, f->writes.items[i]);
        if (f->writes.items[i].function)
            hf_sink_printf(out, " (%s)", f->writes.items[i].function);
    }
}

/* The line that stores, and the app's nearest few. The JSON and the report have them all. */
static void tell_stack(hf_names *out, const hf_finding *f)
{
    enum { MOST_APP_CALLS = 3 };
    size_t app_calls = 0;
    hf_place told = {0};
    for (size_t i = 0; i < f->stack.count && app_calls < MOST_APP_CALLS; i++) {
        hf_call call = f->stack.items[i];
        if ((i && !call.is_app) || hf_is_same_line(call.place, told))
            continue;
        hf_sink line = {0};
        const char *first = f->evidence == HF_EVIDENCE_CREATED ? "created at " : "added at ";
        hf_sink_puts(&line, i ? "called from " : first);
        write_place_in_function(&line, call.place);
        end_line(out, &line);
        if (call.source && app_calls == 0)
            HF_PUSH(out, hf_format("%6u | %s", (unsigned)call.place.line, call.source));
        app_calls += call.is_app;
        told = call.place;
    }
}

static bool is_told_already(const hf_finding *f, hf_place place)
{
    return hf_is_same_line(place, f->grows_at) || hf_is_same_line(place, f->own_code.place);
}

void hf_tell_where(hf_names *out, const hf_finding *finding)
{
    const hf_finding *f = finding;
    hf_sink line = {0};
    bool adds = f->grows_at.path || f->writes.count;
    /* If the line that adds is known, a declaration inside a package does not help the user. */
    if (!adds || hf_place_is_in_app(f->declared))
        hf_write_declaration(&line, f);
    end_line(out, &line);
    tell_stack(out, f);
    if (!f->stack.count)
        write_additions(&line, f);
    end_line(out, &line);
    if (!f->stack.count && f->app_code.path && !is_told_already(f, f->app_code)) {
        hf_sink_puts(&line, "your code leads there from ");
        write_place_in_function(&line, f->app_code);
        end_line(out, &line);
    }
}

/* The JSON and the report have them all. */
static void tell_native_stack(hf_names *out, const hf_finding *f)
{
    enum { MOST_FRAMES = 4 };
    hf_sink line = {0};
    for (size_t i = 0; i < HF_MIN(f->native_stack.count, MOST_FRAMES); i++)
        hf_sink_printf(&line, "%s%s", i ? ", called by " : "allocated in native code by ",
                       f->native_stack.items[i]);
    end_line(out, &line);
    hf_sink_free(&line);
}

static void tell_wrappers(hf_names *out, const hf_finding *f)
{
    for (size_t i = 0; i < f->wrappers.count; i++) {
        hf_wrapper wrapper = f->wrappers.items[i];
        HF_PUSH(out, hf_format("%s objects went from %s to %s, and each may own native memory",
                               wrapper.class_name, hf_count_text(wrapper.first_count).text,
                               hf_count_text(wrapper.last_count).text));
    }
}

static void write_bound(hf_sink *out, hf_bound bound)
{
    if (!bound.place.path)
        return;
    hf_sink_puts(out, bound.is_exceeded ? "meant to be limited" : "limited");
    if (bound.most_entries)
        hf_sink_printf(out, " to %s entries", hf_count_text(bound.most_entries).text);
    hf_sink_puts(out, " at ");
    write_place_in_function(out, bound.place);
    if (bound.is_exceeded)
        hf_sink_printf(out, ", but it has %s",
                       bound.entries ? hf_count_text(bound.entries).text : "more");
    else if (bound.entries)
        hf_sink_printf(out, "; with %s so far, it may only be filling up",
                       hf_count_text(bound.entries).text);
    else
        hf_sink_puts(out, ", so it may only be filling up");
}

void hf_tell_notes(hf_names *out, const hf_finding *finding)
{
    const hf_finding *f = finding;
    hf_sink line = {0};
    write_bound(&line, f->bound);
    end_line(out, &line);
    if (f->package.name) {
        hf_sink_puts(&line, "in the package ");
        write_package(&line, f->package);
        end_line(out, &line);
    }
    bool has_told_line = f->app_code.path && !(f->stack.count && f->evidence == HF_EVIDENCE_SOURCE);
    for (size_t i = 0; i < f->uses.count && !has_told_line; i++) {
        if (i == 0)
            hf_sink_printf(&line, "your code uses %s at ", f->used);
        hf_sink_puts(&line, i ? ", and at " : "");
        write_place_in_function(&line, f->uses.items[i]);
    }
    end_line(out, &line);
    if (f->stale_file && !f->stack.count)
        HF_PUSH(
            out,
            hf_format(
                "%s is not the text that ran (edited since, or compiled), so its lines are left out",
                f->stale_file));
    if (f->allocated_at)
        HF_PUSH(out, hf_format("allocated in %s", f->allocated_at));
    tell_native_stack(out, f);
    tell_wrappers(out, f);
    /* The fix for a plain collection goes without saying. */
    const hf_cause_descriptor *cause = hf_describe_cause(f->cause);
    if (cause->sentence[0] && !hf_is_within_bound(f))
        HF_PUSH(out, hf_format("the usual fix: %s", f->fix ? f->fix : cause->fix));
}
