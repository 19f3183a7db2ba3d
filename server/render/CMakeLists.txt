# opengl_platform.h declares a private interface of this one version.
find_package(filament 1.9.25 EXACT REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
include(materials/compile.cmake)

file(GLOB_RECURSE render_sources CONFIGURE_DEPENDS *.cc)
list(FILTER render_sources EXCLUDE REGEX "/aligned_allocation.cc$")
scenecast_library(scenecast_render
  SOURCES ${render_sources} ${material_table}
  PUBLIC scenecast_scene scenecast_replica
  PRIVATE scenecast_overlay scenecast_batch scenecast_base filament::filament OpenGL::OpenGL OpenGL::EGL
          yuv)
# EGL's and GL's headers define macros with everyday names.
set_source_files_properties(filament/gl/driver_compiler.cc filament/gl/egl_context.cc
  filament/gl/egl_platform.cc filament/gl/gl_calls.cc ${material_table}
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Their loops over pixels rely on the vectoriser.
set_source_files_properties(fxaa.cc picture_metrics.cc PROPERTIES
  COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)

add_library(scenecast_aligned_allocation OBJECT filament/aligned_allocation.cc)
scenecast_configure(scenecast_aligned_allocation)
