/* `leaks`: the verdict on a series. */
#include "answers/answers.h"
#include "answers/load/view.h"
#include "answers/output.h"
#include "answers/profiles/answers.h"
#include "answers/series/series.h"

enum { SCREENFUL = 5 };

hf_status hf_answer_leaks(hf_answer *out, const hf_request *request, hf_error *err)
{
    hf_names paths;
    hf_series series = {0};
    hf_status status = hf_series_paths(&paths, request, err);
    if (status == HF_OK && paths.count < 2)
        status =
            hf_fail(err, HF_USAGE, HF_NO_OFFSET,
                    "finding a leak takes at least two snapshots, and there %s\n"
                    "Take three with `heapflame record --snapshots 3 --every 30s -- node app.js`.",
                    paths.count ? "is only one" : "are none");
    if (status == HF_OK)
        status = hf_series_read(&series, request, &paths, 0, err);
    if (status == HF_OK && series.count == 0) {
        status = hf_profile_leaks(out, request, paths.items, paths.count, err);
    } else if (status == HF_OK) {
        hf_series_answer(&out->document, request, &series, HF_LAST(&paths),
                         hf_row_limit(request, SCREENFUL));
        out->is_finding = series.growth.leaks.count > 0;
    }
    hf_series_clear(&series);
    hf_names_clear(&paths);
    return status;
}
