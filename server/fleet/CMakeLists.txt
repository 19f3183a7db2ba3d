scenecast_library(scenecast_fleet
  SOURCES fleet.cc follower.cc leading.cc membership.cc migration.cc peer_service.cc peers.cc
          tenancy.cc whereabouts.cc
  PUBLIC scenecast_postgres scenecast_stream
  PRIVATE scenecast_fleet_service)
