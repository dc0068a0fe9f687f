# Source code that CMake writes into generated/.

# commands.inc has a line HF_COMMAND(name) for each name.c in the folder.
function(hf_list_commands folder)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/*.c)
  foreach(file ${files})
    get_filename_component(name ${file} NAME_WE)
    string(APPEND lines "HF_COMMAND(${name})\n")
  endforeach()
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/commands.inc CONTENT "${lines}")
endfunction()

# Joins a module or a style sheet with all that it imports, into bundles/ under the same name.
# Sets `out` to the paths of the bundles.
function(hf_bundle out)
  file(GLOB_RECURSE imported CONFIGURE_DEPENDS render/web/* viewer/web/* wasm/host/*)
  foreach(entry ${ARGN})
    get_filename_component(name ${entry} NAME)
    set(bundle ${PROJECT_BINARY_DIR}/bundles/${name})
    add_custom_command(
      OUTPUT ${bundle} DEPENDS ${entry} ${imported} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
      COMMAND ${ESBUILD} ${entry} --bundle --charset=utf8 --log-level=warning --outfile=${bundle})
    list(APPEND bundles ${bundle})
  endforeach()
  set(${out} ${bundles} PARENT_SCOPE)
endfunction()

# Builds the files that match the patterns into a target, as hf_embed_files does.
function(hf_embed target group)
  file(GLOB files CONFIGURE_DEPENDS LIST_DIRECTORIES false ${ARGN})
  hf_embed_files(${target} ${group} ${files})
endfunction()

# Builds files into a target: page.css becomes `const hf_text hf_embedded_page_css`.
# GROUP.inc has a line HF_EMBEDDED("page.css", hf_embedded_page_css) for each.
function(hf_embed_files target group)
  set(script ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  foreach(file ${ARGN})
    get_filename_component(name ${file} NAME)
    string(MAKE_C_IDENTIFIER hf_embedded_${name} symbol)
    set(source ${PROJECT_BINARY_DIR}/generated/${symbol}.c)
    add_custom_command(
      OUTPUT ${source} DEPENDS ${file} ${script}
      COMMAND ${CMAKE_COMMAND} -DINPUT=${file} -DOUTPUT=${source} -DSYMBOL=${symbol} -P ${script})
    target_sources(${target} PRIVATE ${source})
    string(APPEND lines "HF_EMBEDDED(\"${name}\", ${symbol})\n")
  endforeach()
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/${group}.inc CONTENT "${lines}")
endfunction()

# Gives a target `const char symbol[]`, which changes whenever a file under the folder does.
function(hf_digest target symbol folder)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*)
  set(script ${PROJECT_SOURCE_DIR}/cmake/digest.cmake)
  set(source ${PROJECT_BINARY_DIR}/generated/${symbol}.c)
  add_custom_command(
    OUTPUT ${source} DEPENDS ${files} ${script}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/${folder} -DOUTPUT=${source}
            -DSYMBOL=${symbol} -P ${script})
  target_sources(${target} PRIVATE ${source})
endfunction()
