subutai_library(linux
  SOURCES
    linux_process.cpp
  LINKS subutai::sw_stack subutai::riscv subutai::io PkgConfig::Elf)

add_subdirectory(files)
