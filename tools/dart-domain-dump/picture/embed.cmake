# cmake -DOUTPUT=FILE.c -DINPUTS=FILE... -P embed.cmake writes the strings that assets.h declares.
# They are lists of bytes, since C promises no string literal longer than 4,095.
set(source "#include \"dart-domain-dump/picture/assets.h\"\n")
foreach(input IN LISTS INPUTS)
  get_filename_component(name "${input}" NAME)
  string(MAKE_C_IDENTIFIER "${name}" name)
  file(READ "${input}" bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND source "static const unsigned char ${name}[] = {${bytes}0};\n"
                       "const char *const dump_${name} = (const char *)${name};\n")
endforeach()
file(WRITE "${OUTPUT}" "${source}")
