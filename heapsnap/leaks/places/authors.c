/* Whose code a leak is: which package's, and which line of the app's leads there. */
#include "heapsnap/leaks/places/places.h"
#include "heapsnap/source/uses.h"

static hf_place only_line(const hf_inspection *q, hf_spots *spots)
{
    hf_places places = hf_lines_of(q, spots, 1);
    hf_place place = places.count ? places.items[0] : (hf_place){0};
    hf_free(places.items);
    return place;
}

/* The declaration of the app's own variable that leads to the holder. Its token may be HF_NONE. */
static hf_spot app_variable(const hf_inspection *q, uint32_t head)
{
    uint32_t step = hf_nearest_declared(q, head, HF_KIND_APP_CODE);
    bool is_variable = step != HF_NONE && hf_slot_at(q, step).type == HF_SLOT_VARIABLE;
    return is_variable ? hf_declaration_at(q, step) : HF_NO_SPOT;
}

/* In `pages.set(url, html)`, the app calls the method that adds, on its own name for the holder. */
static void find_caller(hf_spots *out, const hf_inspection *q, uint32_t head)
{
    const hf_finding *f = q->out;
    const char *method = f->writes.count ? f->writes.items[0].function : f->grows_at.function;
    hf_spot variable = method ? app_variable(q, head) : HF_NO_SPOT;
    if (variable.token != HF_NONE)
        hf_find_calls_through(out, q->explainer->sources, variable, hf_text_of(method));
}

/* Returns the package that the app hands its function to there, or empty text. */
static hf_text find_app_code(const hf_inspection *q, uint32_t head)
{
    hf_finding *f = q->out;
    if (hf_place_is_in_app(f->grows_at)) {
        f->app_code = hf_place_copy(f->grows_at);
        return (hf_text){0};
    }
    hf_spots spots = {0};
    find_caller(&spots, q, head);
    bool is_made_anew =
        q->own_code != HF_NONE && !f->own_code.is_class &&
        hf_objects_gained(q->explainer->sizes, hf_frame_of_node(q->explainer, q->own_code)) > 0;
    if (!spots.count && !f->own_code.is_class)
        hf_find_function_handovers(&spots, q, q->own_code, NULL);
    hf_text package = spots.count == 1 ? hf_package_of_callee(q->explainer->sources, spots.items[0])
                                       : (hf_text){0};
    f->app_code = only_line(q, &spots);
    if (f->app_code.path) {
        f->evidence = HF_EVIDENCE_SOURCE;
    } else if (is_made_anew && f->own_code.place.line) {
        f->app_code = hf_place_copy(f->own_code.place);
        f->evidence = f->grows_at.path ? HF_EVIDENCE_SOURCE : HF_EVIDENCE_SNAPSHOT;
    }
    hf_free(spots.items);
    return package;
}

static bool is_in_package(hf_text path)
{
    return hf_package_in_path(path).length > 0;
}

static hf_text path_of(hf_place place)
{
    return place.path ? hf_text_of(place.path) : (hf_text){0};
}

/* Whose code adds; or else whose function is kept, whose field holds, or whose objects link up. */
static void find_package(const hf_inspection *q, uint32_t head, hf_text callee_package)
{
    hf_finding *f = q->out;
    hf_place adds = f->writes.count ? f->writes.items[0] : f->grows_at;
    hf_text path = path_of(adds);
    const hf_cause_descriptor *cause = hf_describe_cause(f->retention.cause);
    if (!path.length && cause->registrars)
        path = path_of(f->callback.place);
    if (!is_in_package(path) && cause->find_maker)
        path = cause->find_maker(q);
    if (!is_in_package(path) && (head != HF_NONE || q->is_chain))
        path = hf_nearest_file(q, q->is_headless && q->is_chain ? q->link : head);
    if (!is_in_package(path) && callee_package.length)
        path = hf_file_of_package(q->explainer->sources, callee_package);
    bool is_apps_own = hf_place_is_in_app(adds) || (f->retention.cause == HF_CAUSE_COLLECTION &&
                                                    hf_place_is_in_app(f->declared));
    if (!is_in_package(path) && !is_apps_own)
        path = hf_contents_file(q);
    hf_finding_set_package(f, path);
    if (f->stale_file) { /* the package on disk may be another version too */
        hf_free(f->package.version);
        f->package.version = NULL;
    }
}

/*
 * If no line of the app is known to lead to the leak, lists the few lines that use the holder or
 * its package.
 */
static void find_uses(const hf_inspection *q, uint32_t head)
{
    enum { MOST_USES = 2 };
    hf_finding *f = q->out;
    hf_spots spots = {0};
    hf_spot variable = app_variable(q, head);
    if (variable.token != HF_NONE && f->declarer)
        hf_find_variable_uses(&spots, q->explainer->sources, variable);
    const char *used = f->declarer;
    if (!spots.count && f->package.name) {
        used = f->package.dependent ? f->package.dependent : f->package.name;
        hf_find_package_uses(&spots, q->explainer->sources, hf_text_of(used));
    }
    f->uses = hf_lines_of(q, &spots, MOST_USES);
    if (f->uses.count)
        f->used = hf_format("%s", used);
    hf_free(spots.items);
}

void hf_find_authors(const hf_inspection *q, uint32_t head)
{
    const hf_finding *f = q->out;
    hf_text callee_package = find_app_code(q, head);
    find_package(q, head, callee_package);
    if (!f->app_code.path && !(f->writes.count && hf_place_is_in_app(f->writes.items[0])))
        find_uses(q, head);
}
