find_package(Threads REQUIRED)

add_executable(host_costs host_costs.cpp)
target_link_libraries(host_costs PRIVATE fmt::fmt Threads::Threads)

add_executable(empty_methods empty_methods.cpp)
target_link_libraries(empty_methods PRIVATE subutai::sim)

# Keeps the benchmark in step with the program. It passes whatever the times are.
add_test(NAME bench.PrintsFiguresBesideTheirTargets
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/speed.py --build ${PROJECT_BINARY_DIR} --runs 1 mesh startup)
set_tests_properties(bench.PrintsFiguresBesideTheirTargets PROPERTIES
  PASS_REGULAR_EXPRESSION "times the empty.*needs --booksim.* ms +at most 100 +(met|missed)"
  ENVIRONMENT PYTHONDONTWRITEBYTECODE=1 TIMEOUT 300)

# The same for the groups that need outside programs, with the stencil in their place.
set(stencil ${PROJECT_BINARY_DIR}/tests/programs/guests/stencil)
set(outside ${CMAKE_CURRENT_BINARY_DIR}/outside)
file(WRITE ${outside}/suite.txt "-- '${stencil}' 4 16 2\n")
file(WRITE ${outside}/gem5.csv
  "kernel,threads,size,mesh_side,instructions,gem5_instructions_per_second\n4,16,2,2,1000,1000\n")
file(CREATE_LINK ${stencil} ${outside}/kernels SYMBOLIC)
add_test(NAME bench.TakesProgramsAndRatesFromFiles
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/speed.py --build ${PROJECT_BINARY_DIR} --runs 1 gem5 agreement
    --programs ${outside} --gem5 ${outside}/gem5.csv --suite ${outside}/suite.txt)
set_tests_properties(bench.TakesProgramsAndRatesFromFiles PROPERTIES
  PASS_REGULAR_EXPRESSION "4 16 2 on 2x2.*300 +(met|missed).*stencil: fast.*at most 5 +(met|missed)"
  ENVIRONMENT PYTHONDONTWRITEBYTECODE=1 TIMEOUT 300)
