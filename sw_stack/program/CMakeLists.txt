subutai_library(program
  SOURCES
    program.cpp
  LINKS subutai::linux)
