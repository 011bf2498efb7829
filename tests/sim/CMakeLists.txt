subutai_test(sim SOURCES counter_test.cpp histogram_test.cpp utilities_test.cpp wheel_test.cpp)
