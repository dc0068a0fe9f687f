# The addon that heapflame loads into a program to examine memory outside the heap. It runs in Node, so it
# gets none of our sanitizers, and it links to nothing, so that it loads under any C library.
file(GLOB outside_sources CONFIGURE_DEPENDS live/outside/library/*.c)
add_library(outside MODULE ${outside_sources})
set_target_properties(outside PROPERTIES PREFIX "" SUFFIX .node C_VISIBILITY_PRESET hidden LINK_OPTIONS "")
target_compile_options(outside PRIVATE -fno-sanitize=all -fno-stack-protector -fno-builtin -fplt
                                       -U_FORTIFY_SOURCE -U_FILE_OFFSET_BITS)
# It is never unloaded, since a thread may still be inside a hook.
target_link_options(outside PRIVATE -nostdlib -s LINKER:-z,now,-z,nodelete)

set(source ${PROJECT_BINARY_DIR}/generated/outside_library.c)
add_custom_command(
  OUTPUT ${source} DEPENDS outside ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  COMMAND ${CMAKE_COMMAND} -DINPUT=$<TARGET_FILE:outside> -DOUTPUT=${source} -DSYMBOL=hf_outside_library
          -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
target_sources(hf PRIVATE ${source})
