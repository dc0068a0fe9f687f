# Finds the system's libraries and the bundler, and names every package that is missing at once.
function(hf_find_library name header debian_package)
  if(HF_STATIC)
    set(library ${name}_ARCHIVE)
    find_library(${library} NAMES lib${name}.a lib${name}_s.a)
  else()
    set(library ${name}_LIBRARY)
    find_library(${library} ${name})
  endif()
  find_path(${name}_INCLUDE ${header})
  if(NOT ${library} OR NOT ${name}_INCLUDE)
    set(missing_packages "${missing_packages} ${debian_package}" PARENT_SCOPE)
    return()
  endif()
  add_library(${name} UNKNOWN IMPORTED)
  set_target_properties(${name} PROPERTIES IMPORTED_LOCATION ${${library}}
                                           INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE}
                                           INTERFACE_LINK_LIBRARIES "${ARGN}")
endfunction()

hf_find_library(yajl yajl/yajl_parse.h libyajl-dev)
hf_find_library(z zlib.h zlib1g-dev)
hf_find_library(zstd zstd.h libzstd-dev)
hf_find_library(xxhash xxhash.h libxxhash-dev)
hf_find_library(pcre2-8 pcre2.h libpcre2-dev)
hf_find_library(sqlite3 sqlite3.h libsqlite3-dev m)
if(NOT HF_WASM)
  find_package(Threads REQUIRED)
  hf_find_library(jemalloc jemalloc/jemalloc.h libjemalloc-dev m)
endif()
if(HF_TESTS)
  hf_find_library(cmocka cmocka.h libcmocka-dev)
endif()

find_program(ESBUILD esbuild) # bundles the scripts of the pages
if(NOT ESBUILD)
  string(APPEND missing_packages " esbuild")
endif()

if(missing_packages)
  message(FATAL_ERROR "Some tools or libraries are missing. On Debian or Ubuntu:\n"
                      "  apt-get install${missing_packages}")
endif()
