# A toolchain for WebAssembly: Debian's clang and wasi-libc. CMAKE_FIND_ROOT_PATH names the libraries
# that ./dev wasm builds.
set(HF_WASM ON)
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR wasm32)
set(CMAKE_C_COMPILER clang)
set(CMAKE_C_COMPILER_TARGET wasm32-wasi)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

# Node 16.4, Chrome 91, Firefox 89 and Safari 16.4 have all of these.
set(CMAKE_C_FLAGS_INIT "-msimd128 -mbulk-memory -msign-ext -mnontrapping-fptoint")
# There is one thread, and clang 14 crashes on a thread's own variable, such as errno.
string(APPEND CMAKE_C_FLAGS_INIT " -D_Thread_local=")
# Without this, a header that wasi-libc lacks would come from the machine's own C library.
string(APPEND CMAKE_C_FLAGS_INIT " -nostdlibinc -idirafter /usr/include/wasm32-wasi")

set(CMAKE_SYSTEM_PREFIX_PATH /)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
