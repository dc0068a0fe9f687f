#!/bin/bash
# Records the files in this folder again. Needs g++, perf, valgrind, gperftools, jemalloc and Node.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=/tmp/demo-stacks
mkdir "$work" && cd "$work"
trap 'rm -r "$work"' EXIT
cp "$here"/{shop.cpp,app.js} "$(command -v node)" .
clean() { env -i PATH=/usr/bin:/bin "$@"; }
keep() { gzip -9n <"$1" >"$here/${2:-$1}.gz"; }

g++ -O1 -g -fno-omit-frame-pointer -fno-optimize-sibling-calls shop.cpp -o shop
clean perf record -q -e cpu-clock/freq=997/ -e page-faults/period=3/ -g ./shop cpu 2000
perf script >shop.perf.txt && keep shop.perf.txt

# Without its map, perf leaves the JavaScript frames as addresses.
clean perf record -q -F 499 -g ./node --perf-basic-prof-only-functions --interpreted-frames-native-stack app.js
map=/tmp/perf-$(perf script -F pid | awk 'NR == 1 { print $1 }').map
perf script >node.perf.txt && keep node.perf.txt
mv "$map" node.map && keep node.map
perf script >node-unnamed.perf.txt && keep node-unnamed.perf.txt

clean ./node --cpu-prof --cpu-prof-name=node.cpuprofile app.js && keep node.cpuprofile
clean valgrind -q --tool=callgrind --callgrind-out-file=shop.callgrind ./shop cpu 20 && keep shop.callgrind
clean LD_PRELOAD=libtcmalloc.so.4 HEAPPROFILE=tc ./shop heap && keep tc.0001.heap shop.gperftools
clean LD_PRELOAD=libjemalloc.so.2 MALLOC_CONF=prof:true,prof_final:true,prof_accum:true,lg_prof_sample:14 ./shop heap
keep jeprof.*.heap shop.jemalloc
