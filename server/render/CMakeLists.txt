# opengl_platform.h declares a private interface of this one version.
find_package(filament 1.9.25 EXACT REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
include(materials/compile.cmake)

scenecast_library(scenecast_render
  SOURCES data_texture.cc draw_pool.cc egl_context.cc egl_platform.cc engine.cc geometry_heap.cc
          gpu_textures.cc heap_layout.cc index_buffers.cc light_system.cc mip_chain.cc painter.cc
          render_target.cc renderer.cc
          resident_scene.cc sprite_table.cc stdout_guard.cc studio.cc warm_up.cc canvas.cc
          darkroom.cc driver_compiler.cc filament_post.cc gallery.cc light_table.cc material_shelf.cc
          shader_package.cc shader_trial.cc shadow_maps.cc shooter.cc sky_system.cc ${material_table}
  PUBLIC scenecast_scene
  PRIVATE scenecast_overlay scenecast_batch scenecast_telemetry filament::filament OpenGL::OpenGL OpenGL::EGL)

add_library(scenecast_huge_pages OBJECT huge_pages.cc)
scenecast_configure(scenecast_huge_pages)
