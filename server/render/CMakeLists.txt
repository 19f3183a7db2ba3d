# opengl_platform.h declares a private interface of this one version.
find_package(filament 1.9.25 EXACT REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
include(materials/compile.cmake)

scenecast_library(scenecast_render
  SOURCES egl_context.cc egl_platform.cc engine.cc gpu_assets.cc gpu_geometry.cc gpu_surface.cc
          light_system.cc render_target.cc renderer.cc resident_scene.cc stdout_guard.cc studio.cc
          surface_system.cc warm_up.cc ${material_table}
  PUBLIC scenecast_scene
  PRIVATE filament::filament filament::geometry OpenGL::OpenGL OpenGL::EGL)
