scenecast_library(scenecast_state
  PUBLIC scenecast_simulation)
