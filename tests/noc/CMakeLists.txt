subutai_test(noc
  SOURCES bridged_mesh_test.cpp client_test.cpp contention_test.cpp cost_test.cpp fast_mesh_test.cpp flit_model.cpp
          pattern_test.cpp reference_test.cpp timing_test.cpp traffic_test.cpp)
