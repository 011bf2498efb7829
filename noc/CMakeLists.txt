subutai_library(noc
  SOURCES background_traffic.cpp bridged_mesh.cpp client.cpp fast_mesh.cpp lane.cpp link.cpp mesh.cpp
          mesh_params.cpp multicast.cpp network.cpp network_interface.cpp pattern.cpp router.cpp
          terminal.cpp traffic.cpp transaction.cpp
  LINKS subutai::sim)
