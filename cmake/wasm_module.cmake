# Makes heapflame.wasm of the same sources, with wasm/ in place of those that need a POSIX system.
get_target_property(sources hf SOURCES)
list(FILTER sources EXCLUDE REGEX "/(base/(machine|spawn)|system/(interrupt|process|socket|standby))\\.c$")
set_property(TARGET hf PROPERTY SOURCES ${sources})

# They are not in the library, so that they win over the C library's functions of the same names.
file(GLOB replacements CONFIGURE_DEPENDS wasm/*.c viewer/*.c)
target_sources(heapflame PRIVATE ${replacements})
target_include_directories(hf PUBLIC wasm/include)
target_compile_options(hf PUBLIC -include posix.h)
target_link_libraries(hf PUBLIC wasi-emulated-signal) # for strsignal

# A reactor stays alive between calls. With the stack first, its overflow traps and overwrites nothing.
set_target_properties(heapflame PROPERTIES SUFFIX .wasm)
target_link_options(heapflame PRIVATE -mexec-model=reactor -Qunused-arguments
                    LINKER:--stack-first,-z,stack-size=2097152,--max-memory=4294967296,--strip-debug
                    LINKER:--export=__main_argc_argv,--export=calloc,--export=free)

# viewer/build.js makes one page of these and the module.
hf_bundle(viewer_bundles viewer/web/viewer.js viewer/web/viewer.css viewer/worker.js)
add_custom_target(viewer ALL DEPENDS ${viewer_bundles})
