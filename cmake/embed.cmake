# cmake -DFOLDER=DIR -DOUTPUT=FILE -P embed.cmake: writes console::Assets() for the files of DIR.
file(GLOB names RELATIVE ${FOLDER} ${FOLDER}/*)
foreach(name ${names})
  file(READ ${FOLDER}/${name} bytes HEX)
  file(SIZE ${FOLDER}/${name} size)
  file(SHA256 ${FOLDER}/${name} digest)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND entries "    {\"${name}\", {\"${bytes}\", ${size}}, \"${digest}\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"console/assets.h\"

// NOLINTBEGIN
std::span<const xpuview::console::Asset> xpuview::console::Assets() {
  static constexpr Asset kAssets[] = {
${entries}  };
  return kAssets;
}
// NOLINTEND
")
