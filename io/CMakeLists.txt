subutai_library(io
  SOURCES
    byte_source.cpp characters.cpp compressed_output.cpp decompression.cpp output_file.cpp
    text_input.cpp
  LINKS subutai::sim PkgConfig::Zstd ZLIB::ZLIB)
