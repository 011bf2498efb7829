if(SUBUTAI_FUZZ)
  add_subdirectory(fuzz)
  return()
endif()

find_package(GTest REQUIRED)
include(GoogleTest)

add_library(subutai_test_main OBJECT support/main.cpp)
target_link_libraries(subutai_test_main PUBLIC GTest::gmock subutai::sim)

# subutai_test(<folder> SOURCES <file>... [LINKS <target>...]) defines <folder>_test.
# CTest gives each test a process of its own, since a process holds one SystemC elaboration.
function(subutai_test folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
  add_executable(${folder}_test ${arg_SOURCES})
  target_link_libraries(${folder}_test PRIVATE subutai_test_main subutai::${folder} ${arg_LINKS})
  target_compile_definitions(${folder}_test PRIVATE SUBUTAI_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(${folder}_test PRIVATE -O1)
  gtest_discover_tests(${folder}_test TEST_PREFIX ${folder}. DISCOVERY_MODE PRE_TEST
    NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)
endfunction()

# For a test that includes support/command_line.hpp.
function(subutai_test_runs_program folder)
  add_dependencies(${folder}_test subutai-vp)
  target_compile_definitions(${folder}_test PRIVATE SUBUTAI_PROGRAM="$<TARGET_FILE:subutai-vp>")
endfunction()

foreach(folder sim io traces noc sync_unit models riscv sw_stack platform fuzz recorder programs
    performance bench)
  add_subdirectory(${folder})
endforeach()
