subutai_library(sim
  SOURCES errors.cpp fiber.cpp histogram.cpp lockstep.cpp spelling.cpp wheel.cpp wheel_driver.cpp
    zero_pages.cpp
  LINKS Boost::context fmt::fmt subutai::systemc)
# The convenience sockets need dynamic processes, whichever header includes SystemC first.
target_compile_definitions(subutai_sim PUBLIC
  SC_CPLUSPLUS=${SUBUTAI_SYSTEMC_STANDARD} SC_INCLUDE_DYNAMIC_PROCESSES=)
target_compile_features(subutai_sim PUBLIC cxx_std_20)
