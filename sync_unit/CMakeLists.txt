subutai_library(sync_unit
  SOURCES
    control_entries.cpp
    controllers/barrier.cpp
    controllers/condition.cpp
    controllers/controller.cpp
    controllers/location.cpp
    controllers/mutex.cpp
    controllers/neocondition.cpp
    latency_table.cpp
    policies/grant_order.cpp
    queues.cpp
    registers.cpp
    request_table.cpp
    state_machine.cpp
    sync_unit.cpp
    variants.cpp
  LINKS subutai::noc)
