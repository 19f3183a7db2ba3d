scenecast_library(scenecast_components
  PUBLIC scenecast_model scenecast_physics)

file(READ particles/presets.textproto PRESETS)
file(READ materials/water.glsl WATER)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  particles/presets.textproto materials/water.glsl)
configure_file(particles/presets.cc.in presets.cc @ONLY)
configure_file(materials/water.cc.in water.cc @ONLY)
target_sources(scenecast_components
  PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/presets.cc ${CMAKE_CURRENT_BINARY_DIR}/water.cc)
