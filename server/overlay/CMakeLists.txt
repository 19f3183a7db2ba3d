scenecast_library(scenecast_overlay
  PUBLIC scenecast_replica
  PRIVATE PkgConfig::fonts PkgConfig::scenecast_icu)
