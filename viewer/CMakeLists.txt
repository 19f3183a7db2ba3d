scenecast_library(scenecast_viewer_logic SOURCES meter.cc subject.cc PUBLIC scenecast::client)

scenecast_program(scenecast-viewer
  SOURCES frame_feed.cc main.cc overlay.cc viewer.cc window.cc
  PRIVATE scenecast_viewer_logic scenecast::decode SDL2::SDL2 PkgConfig::imgui CLI11::CLI11 fmt::fmt)
