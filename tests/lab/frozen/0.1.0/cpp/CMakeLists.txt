cmake_minimum_required(VERSION 3.25)
project(Released LANGUAGES CXX)

find_package(SubutaiVP 0.1 REQUIRED)
enable_testing()

function(add_program name library)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE ${library})
  add_test(NAME ${name} COMMAND ${name} ${PROJECT_SOURCE_DIR}/..)
  set_tests_properties(${name} PROPERTIES TIMEOUT 60)
endfunction()

add_program(mesh subutai::noc)
add_program(sync_unit subutai::sync_unit)
add_program(platform subutai::platform)
add_program(traces subutai::platform)
