if(NOT SUBUTAI_FUZZ)
  # In a unit that has parsed their headers anyway, they cost next to nothing.
  target_sources(platform_test PRIVATE config_target.cpp trace_target.cpp replay_test.cpp)
  return()
endif()

foreach(reader trace config program)
  add_executable(${reader}_fuzzer ${reader}_target.cpp entry.cpp)
  target_compile_definitions(${reader}_fuzzer PRIVATE SUBUTAI_FUZZ_TARGET=try_${reader})
  target_link_options(${reader}_fuzzer PRIVATE -fsanitize=fuzzer)
endforeach()
target_link_libraries(trace_fuzzer PRIVATE subutai::traces)
target_link_libraries(config_fuzzer PRIVATE subutai::platform)
target_link_libraries(program_fuzzer PRIVATE subutai::linux)
