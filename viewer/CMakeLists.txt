file(GLOB viewer_sources CONFIGURE_DEPENDS *.cc review/*.cc)
list(FILTER viewer_sources EXCLUDE REGEX "/main.cc$")
scenecast_library(scenecast_viewer
  SOURCES ${viewer_sources}
  PUBLIC scenecast::decode SDL2::SDL2
  PRIVATE PkgConfig::imgui fmt::fmt scenecast_wire)

scenecast_program(scenecast-viewer SOURCES main.cc PRIVATE scenecast_viewer CLI11::CLI11 fmt::fmt)
