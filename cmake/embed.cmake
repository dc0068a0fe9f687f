# Writes OUTPUT, a C file that defines SYMBOL as the bytes of INPUT.
file(READ ${INPUT} hex HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
file(WRITE ${OUTPUT} "#include \"base/text.h\"
static const unsigned char bytes[] = {${bytes}0};
const hf_text ${SYMBOL} = {(const char *)bytes, sizeof bytes - 1};
")
