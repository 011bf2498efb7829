subutai_library(io
  SOURCES
    byte_source.cpp characters.cpp compressed_output.cpp decompression.cpp elf_file.cpp
    output_file.cpp symbol_names.cpp text_input.cpp
  LINKS subutai::sim PkgConfig::Elf PkgConfig::Zstd ZLIB::ZLIB)
