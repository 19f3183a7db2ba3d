scenecast_library(scenecast_overlay
  SOURCES bidi.cc collider_lines.cc compositor.cc highlights.cc panel_cache.cc panel_rasterizer.cc
          panels.cc typesetter.cc
  PUBLIC scenecast_scene
  PRIVATE PkgConfig::fonts)
