# The libraries that the native binary links, compiled to WebAssembly from Debian's sources of them.
# ./dev wasm unpacks those into SOURCES.
cmake_minimum_required(VERSION 3.19)
project(heapflame-libraries LANGUAGES C)
add_compile_options(-w -ffile-prefix-map=${SOURCES}/=)

# library(NAME LEVEL SOURCES pattern... HEADERS file... [INTO folder] [DEFINES name...])
function(library name level)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" INTO "SOURCES;HEADERS;DEFINES")
  list(TRANSFORM arg_SOURCES PREPEND ${SOURCES}/)
  list(TRANSFORM arg_HEADERS PREPEND ${SOURCES}/)
  file(GLOB files ${arg_SOURCES})
  add_library(${name} STATIC ${files})
  target_compile_options(${name} PRIVATE ${level})
  target_compile_definitions(${name} PRIVATE ${arg_DEFINES})
  install(TARGETS ${name} DESTINATION lib)
  install(FILES ${arg_HEADERS} DESTINATION include/${arg_INTO})
endfunction()

file(COPY ${SOURCES}/yajl/src/api/ DESTINATION yajl)
library(yajl -O2 SOURCES yajl/src/yajl.c yajl/src/yajl_[abelp]*.c
        HEADERS yajl/src/api/yajl_common.h yajl/src/api/yajl_parse.h INTO yajl)
target_include_directories(yajl PRIVATE ${PROJECT_BINARY_DIR})

library(z -O2 SOURCES zlib/[acdtz]*.c zlib/inf*.c HEADERS zlib/zlib.h zlib/zconf.h)

library(zstd -O2 SOURCES libzstd/lib/common/*.c libzstd/lib/decompress/*.c
        HEADERS libzstd/lib/zstd.h libzstd/lib/zstd_errors.h)

library(xxhash -O2 SOURCES xxhash/xxhash.c HEADERS xxhash/xxhash.h)

set(pcre2 ${SOURCES}/pcre2/src)
configure_file(${pcre2}/config.h.generic ${pcre2}/config.h COPYONLY)
configure_file(${pcre2}/pcre2.h.generic ${pcre2}/pcre2.h COPYONLY)
configure_file(${pcre2}/pcre2_chartables.c.dist ${pcre2}/pcre2_chartables.c COPYONLY)
set(parts auto_possess chartables compile context dfa_match error extuni find_bracket jit_compile match
          match_data newline ord2utf pattern_info script_run string_utils study tables ucd valid_utf
          xclass)
list(TRANSFORM parts REPLACE .+ pcre2/src/pcre2_\\0.c)
library(pcre2-8 -O1 SOURCES ${parts} HEADERS pcre2/src/pcre2.h
        DEFINES HAVE_CONFIG_H HAVE_MEMMOVE PCRE2_CODE_UNIT_WIDTH=8 SUPPORT_UNICODE)

# SQLite's own tools join its sources into one file. wasm/sqlite_files.c is its operating system.
execute_process(COMMAND make -f Makefile.linux-gcc TOP=. sqlite3.c
                WORKING_DIRECTORY ${SOURCES}/sqlite3 COMMAND_ERROR_IS_FATAL ANY)
set(unused DEPRECATED JSON LOAD_EXTENSION LOCALTIME SHARED_CACHE WAL)
list(TRANSFORM unused PREPEND SQLITE_OMIT_)
library(sqlite3 -Os SOURCES sqlite3/sqlite3.c HEADERS sqlite3/sqlite3.h
        DEFINES SQLITE_OS_OTHER SQLITE_THREADSAFE=0 ${unused})
