subutai_test(riscv
  SOURCES
    float_test.cpp
    hart_test.cpp
    sharing_test.cpp
    timing_test.cpp)
