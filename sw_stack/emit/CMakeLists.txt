subutai_library(emit
  SOURCES emitter.cpp omissions.cpp thread_log.cpp wakeups.cpp
  LINKS subutai::program subutai::recorder)
