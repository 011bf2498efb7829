subutai_test(sim SOURCES histogram_test.cpp utilities_test.cpp wheel_test.cpp)
