include(GuestProgram.cmake)

add_library(subutai::programs ALIAS subutai_platform)
subutai_test(programs SOURCES harness.cpp)
subutai_test_runs_program(programs)
target_compile_definitions(programs_test PRIVATE SUBUTAI_GUEST_DIR="${GUEST_DIR}"
  SUBUTAI_QEMU="${RISCV_QEMU}" SUBUTAI_RISCV_CC="${RISCV_CC}" SUBUTAI_SYSROOT="${RISCV_SYSROOT}")

function(program_tests)
  target_sources(programs_test PRIVATE ${ARGN})
endfunction()

# The instruction set, and repeatable runs.
program_tests(instruction_set_test.cpp instruction_stream.cpp start_test.cpp)
guest_program(hello hello.c)
guest_program(static_hello hello.c -static)
guest_program(stencil ${PROJECT_SOURCE_DIR}/tests/bench/stencil.c)
guest_program(observer observer.c)
guest_program(reservations reservations.c -static)

# Loading, memory, threads and signals.

# Files.

# Calls that a back end takes over, and the region of interest.

# The commands.
