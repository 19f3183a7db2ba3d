scenecast_library(scenecast_store
  SOURCES blob_store.cc
  PUBLIC scenecast_limits)
