scenecast_library(scenecast_replica
  PUBLIC scenecast_simulation)
