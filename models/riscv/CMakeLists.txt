subutai_library(riscv
  SOURCES
    hart.cpp
  LINKS subutai::models)
