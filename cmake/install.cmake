# What is installed, and how CPack makes a Debian package of it.
install(TARGETS heapflame)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(FILES CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
if(HF_VIEWER)
  install(FILES ${HF_VIEWER} DESTINATION ${CMAKE_INSTALL_DATADIR}/heapflame)
endif()

file(GLOB manual_sources CONFIGURE_DEPENDS packaging/manual/*.c)
add_executable(heapflame-manual ${manual_sources})
target_link_libraries(heapflame-manual PRIVATE hf)

# Installs what `heapflame-manual KIND` writes. It is optional, so that `--target heapflame` is enough.
function(hf_install_document kind name folder)
  set(file ${PROJECT_BINARY_DIR}/generated/${kind}.txt)
  add_custom_command(OUTPUT ${file} DEPENDS heapflame-manual COMMAND heapflame-manual ${kind} ${file})
  add_custom_target(hf_${kind}_document ALL DEPENDS ${file})
  install(FILES ${file} DESTINATION ${folder} RENAME ${name} OPTIONAL)
endfunction()

if(NOT HF_SANITIZE AND (NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR))
  set(share ${CMAKE_INSTALL_DATADIR})
  hf_install_document(man heapflame.1 ${CMAKE_INSTALL_MANDIR}/man1)
  hf_install_document(bash heapflame ${share}/bash-completion/completions)
  hf_install_document(zsh _heapflame ${share}/zsh/site-functions)
  hf_install_document(fish heapflame.fish ${share}/fish/vendor_completions.d)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The heapflame authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "shows what holds a Node or browser program's memory")
set(CPACK_PACKAGE_DESCRIPTION "heapflame reads V8 heap snapshots and allocation profiles. It draws them as
flamegraphs, finds leaks, and names the variable and the file that hold them.")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/debian_layout.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "nodejs, llvm | binutils") # to record; to name native frames
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
include(CPack)
