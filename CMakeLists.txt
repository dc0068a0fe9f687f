cmake_minimum_required(VERSION 3.19)
project(heapflame VERSION 0.3.0 LANGUAGES C)

option(HF_WERROR "Treat compiler warnings as errors" OFF)
option(HF_TESTS "Build the unit tests, which need cmocka" OFF)
option(HF_STATIC "Link heapflame statically, which needs glibc 2.34 or later" OFF)
set(HF_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")
set(HF_VIEWER "" CACHE FILEPATH "A heapflame-viewer.html to install, from ./dev wasm")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_FLAGS_RELEASE -O2) # without NDEBUG: assertions guard no hot path
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64 HF_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wvla -Wstrict-prototypes
                    -Wmissing-prototypes -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/generated)
if(HF_WERROR)
  add_compile_options(-Werror)
endif()
if(HF_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=${HF_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${HF_SANITIZE})
endif()

include(GNUInstallDirs)
include(cmake/libraries.cmake)
include(cmake/generate.cmake)

# All but main() is one library. scripts/check-includes.sh says which folder may use which.
set(folders base alloc js sourcemap heapsnap gate redact render answers system inspector record live mcp cli)
list(TRANSFORM folders APPEND /*.c)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folders})
list(FILTER sources EXCLUDE REGEX /main\\.c$)
list(FILTER sources EXCLUDE REGEX /live/outside/library/|/no_library\\.c$)
add_library(hf STATIC ${sources})
if(CMAKE_SYSTEM_NAME STREQUAL Linux AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  file(GLOB_RECURSE direct_sources CONFIGURE_DEPENDS direct/*.c)
  list(FILTER direct_sources EXCLUDE REGEX /unsupported\\.c$)
  target_sources(hf PRIVATE ${direct_sources})
  # The number of a node is a count of mark bits.
  set_source_files_properties(${direct_sources} PROPERTIES COMPILE_OPTIONS -mpopcnt)
  hf_embed(hf calibration direct/learn/*.js)
  hf_digest(hf hf_direct_version direct)
  include(cmake/outside_library.cmake)
else()
  target_sources(hf PRIVATE direct/unsupported.c live/outside/no_library.c)
endif()
target_link_libraries(hf PUBLIC yajl z zstd xxhash pcre2-8 sqlite3 m)

hf_list_commands(cli/commands)
hf_bundle(page_bundles render/web/report.js render/web/page.css render/web/svg.js render/web/svg.css)
hf_embed_files(hf page ${page_bundles} ${PROJECT_SOURCE_DIR}/render/web/page.html)
hf_embed(hf clicking live/page/*.js)
hf_embed(hf outside live/outside/*.js)
hf_embed(hf scripts inspector/*.js record/agent/*.js record/trace/*.js)

add_executable(heapflame cli/main.c)
target_link_libraries(heapflame PRIVATE hf)
if(HF_WASM)
  include(cmake/wasm_module.cmake)
  return()
endif()
target_link_libraries(hf PUBLIC Threads::Threads)
if(NOT HF_SANITIZE) # jemalloc and the sanitizers each want to be the allocator
  target_link_libraries(heapflame PRIVATE jemalloc)
endif()
if(HF_STATIC)
  # The linker warns of getaddrinfo, which this file makes safe, and of SQLite's dlopen,
  # which we never reach.
  target_sources(heapflame PRIVATE packaging/static_resolver.c)
  target_link_options(heapflame PRIVATE -static-pie)
endif()

include(cmake/install.cmake)

if(HF_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(cmake/fuzz.cmake OPTIONAL)
