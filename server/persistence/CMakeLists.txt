scenecast_library(scenecast_persistence
  PUBLIC scenecast_state
  PRIVATE PkgConfig::zstd)
