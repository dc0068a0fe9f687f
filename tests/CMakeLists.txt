# Each unit/NAME.c is a cmocka program, linked with everything in support/.
file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(hf_test_support STATIC ${support})
target_link_libraries(hf_test_support PUBLIC hf cmocka)
target_compile_definitions(hf_test_support PUBLIC HF_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(hf_test_support PUBLIC -Wno-unused-parameter) # cmocka's `state`

file(GLOB unit_tests CONFIGURE_DEPENDS unit/*.c)
if(NOT direct_sources)
  list(FILTER unit_tests EXCLUDE REGEX /direct_[a-z_]+\\.c$)
endif()
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(test_${name} ${source})
  target_link_libraries(test_${name} PRIVATE hf_test_support)
  add_test(NAME ${name} COMMAND test_${name})
endforeach()

# Only Linux on x86-64 has direct reads.
if(direct_sources)
  add_executable(read_at_stops tools/read_at_stops.c)
  target_link_libraries(read_at_stops PRIVATE hf)
  add_executable(count_often tools/count_often.c)
  target_link_libraries(count_often PRIVATE hf)
  target_sources(test_direct_graph PRIVATE fuzz/support/toy_core.c)
endif()
