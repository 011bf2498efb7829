# Floating point is not contracted, since fused multiply-adds would make results depend on the host.
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -ffp-contract=off)

# Parsing the SystemC, Boost and GoogleTest headers costs more than our own code does, so the
# presets compile a folder as one unit.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# subutai_library(<folder> SOURCES <file>... [LINKS <target>...]) defines subutai::<folder>.
function(subutai_library folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
  add_library(subutai_${folder} STATIC ${arg_SOURCES})
  add_library(subutai::${folder} ALIAS subutai_${folder})
  set_target_properties(subutai_${folder} PROPERTIES
    EXPORT_NAME ${folder} POSITION_INDEPENDENT_CODE ON)
  # Code that may go into a user's shared library would otherwise be inlined less.
  target_compile_options(subutai_${folder} PRIVATE -fno-semantic-interposition)
  target_include_directories(subutai_${folder} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(subutai_${folder} PUBLIC ${arg_LINKS})
endfunction()
