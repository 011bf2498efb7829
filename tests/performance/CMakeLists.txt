# A program of its own, since it replaces operator new.
add_library(subutai::performance ALIAS subutai_platform)
subutai_test(performance SOURCES cost_test.cpp program_cost_test.cpp)
target_compile_definitions(performance_test PRIVATE
  SUBUTAI_GUEST_DIR="${PROJECT_BINARY_DIR}/tests/programs/guests")
add_dependencies(performance_test guest_static_stencil guest_openmp_waiting)
