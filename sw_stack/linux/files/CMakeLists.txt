target_sources(subutai_linux PRIVATE
  files.cpp)
