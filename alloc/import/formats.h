/* The importers in this folder. Each is the file of its name. */
#ifndef HF_ALLOC_IMPORT_FORMATS_H
#define HF_ALLOC_IMPORT_FORMATS_H

#include "alloc/import.h"

hf_import_sniffer hf_callgrind_sniff, hf_cpuprofile_sniff, hf_folded_sniff, hf_gperftools_sniff,
    hf_instruments_sniff, hf_jemalloc_sniff, hf_perf_sniff, hf_pprof_sniff, hf_speedscope_sniff,
    hf_wpa_sniff, hf_xperf_sniff;

hf_import_reader hf_callgrind_read, hf_cpuprofile_read, hf_folded_read, hf_gperftools_read,
    hf_instruments_read, hf_jemalloc_read, hf_perf_read, hf_pprof_read, hf_speedscope_read,
    hf_wpa_read, hf_xperf_read;

#endif
