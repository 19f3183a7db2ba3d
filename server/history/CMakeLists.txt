scenecast_library(scenecast_history
  PUBLIC scenecast_persistence)
