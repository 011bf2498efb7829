subutai_library(models
  SOURCES
    core.cpp
    core_module.cpp
    memory/cache_warmer.cpp
    memory/external_memory.cpp
    memory/holders.cpp
    memory/l1_cache.cpp
    memory/l1_options.cpp
    memory/l2_bank.cpp
    memory/memory_controller.cpp
    memory/memory_params.cpp
    memory/store_buffer.cpp
  LINKS subutai::noc)

add_subdirectory(riscv)
