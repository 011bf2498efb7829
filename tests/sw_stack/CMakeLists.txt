subutai_test(sw_stack
  SOURCES
    backends_test.cpp
    deadlock_test.cpp
    extensions_test.cpp
    interleavings_test.cpp
    kernel_test.cpp
    locks_test.cpp
    migration_test.cpp
    neocondition_test.cpp
    orwl_test.cpp
    random_programs_test.cpp
    recorded_order_test.cpp
    replay_test.cpp
    scheduler_test.cpp
    subutai_test.cpp
    waiting_test.cpp
  LINKS subutai::platform subutai::recorder)
