subutai_library(program
  SOURCES
    program.cpp
    symbols.cpp
  LINKS subutai::linux)
