subutai_test(platform
  SOURCES
    advise_test.cpp
    command_line_test.cpp
    compare_test.cpp
    config_test.cpp
    embedding_test.cpp
    every_setting_test.cpp
    golden_test.cpp
    json_test.cpp layering_test.cpp
    results_test.cpp
    tracing_test.cpp)
subutai_test_runs_program(platform)
