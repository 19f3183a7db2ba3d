scenecast_library(scenecast_overlay
  SOURCES bidi.cc compositor.cc panels.cc typesetter.cc
  PUBLIC scenecast_scene
  PRIVATE PkgConfig::fonts)
