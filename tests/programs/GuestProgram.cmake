find_program(RISCV_CC riscv64-linux-gnu-gcc REQUIRED)
find_program(RISCV_CXX riscv64-linux-gnu-g++ REQUIRED)
find_program(RISCV_QEMU qemu-riscv64 REQUIRED)

# The compiler's C library is SYSROOT/lib/libc.so.6.
execute_process(COMMAND ${RISCV_CC} -print-file-name=libc.so.6
  OUTPUT_VARIABLE riscv_libc OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
cmake_path(SET RISCV_SYSROOT NORMALIZE ${riscv_libc}/../..)

set(GUEST_DIR ${CMAKE_CURRENT_BINARY_DIR}/guests)
file(MAKE_DIRECTORY ${GUEST_DIR})

# guest_program(<name> <source> [<option>...]) cross-compiles guests/<source> for programs_test.
# The options, such as -static, -fopenmp or -shared, go to the compiler after the source.
function(guest_program name source)
  if(source MATCHES "\\.cpp$")
    set(compiler ${RISCV_CXX} -std=c++20)
  else()
    set(compiler ${RISCV_CC} -D_GNU_SOURCE)
  endif()
  cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/guests)
  add_custom_command(OUTPUT ${GUEST_DIR}/${name}
    COMMAND ${compiler} -O2 -Wall -pthread -I${PROJECT_SOURCE_DIR} -MMD -MF ${GUEST_DIR}/${name}.d
      ${source} -o ${GUEST_DIR}/${name} ${ARGN}
    DEPENDS ${source} DEPFILE ${GUEST_DIR}/${name}.d
    COMMENT "Cross-compiling ${name}" VERBATIM)
  add_custom_target(guest_${name} DEPENDS ${GUEST_DIR}/${name})
  add_dependencies(programs_test guest_${name})
endfunction()
