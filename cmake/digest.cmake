# Writes OUTPUT, a C file that defines SYMBOL as a short hash of the files under FOLDER.
file(GLOB_RECURSE files ${FOLDER}/*)
foreach(file ${files})
  file(SHA256 ${file} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA256 digest ${hashes})
string(SUBSTRING ${digest} 0 12 digest)
file(WRITE ${OUTPUT} "const char ${SYMBOL}[] = \"${digest}\";\n")
