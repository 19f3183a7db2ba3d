scenecast_library(scenecast_viewer
  SOURCES dropped_file.cc frame_feed.cc gui.cc heads_up.cc input_events.cc inspector.cc meter.cc
          outline.cc panels.cc session.cc steering.cc subject.cc viewer.cc window.cc worker.cc
  PUBLIC scenecast::decode SDL2::SDL2
  PRIVATE PkgConfig::imgui fmt::fmt scenecast_wire)

scenecast_program(scenecast-viewer SOURCES main.cc PRIVATE scenecast_viewer CLI11::CLI11 fmt::fmt)
