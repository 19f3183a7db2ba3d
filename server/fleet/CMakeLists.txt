scenecast_library(scenecast_fleet
  PUBLIC scenecast_postgres scenecast_stream
  PRIVATE scenecast_fleet_service)
