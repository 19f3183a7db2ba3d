# opengl_platform.h declares a private interface of this one version.
find_package(filament 1.9.25 EXACT REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
include(materials/compile.cmake)

scenecast_library(scenecast_render
  SOURCES light_table.cc renderer.cc resident_scene.cc shader_trial.cc warm_up.cc
          filament/data_texture.cc filament/default_environment.cc filament/draw_pool.cc
          filament/driver_compiler.cc filament/egl_context.cc filament/egl_platform.cc
          filament/engine.cc filament/filament_post.cc filament/geometry_heap.cc
          filament/gpu_textures.cc filament/heap_layout.cc filament/index_buffers.cc
          filament/light_system.cc filament/material_cache.cc filament/mip_chain.cc
          filament/pass_executor.cc filament/render_target.cc filament/shader_package.cc
          filament/sky_system.cc filament/sprite_table.cc filament/stdout_guard.cc
          filament/upload_budget.cc filament/warm_memory.cc passes/frame_cache_key.cc
          passes/frame_renderer.cc passes/identities.cc passes/picker.cc passes/post_processor.cc
          passes/probe_atlas.cc passes/scene_pass.cc passes/shadow_maps.cc ${material_table}
  PUBLIC scenecast_scene
  PRIVATE scenecast_overlay scenecast_batch scenecast_telemetry filament::filament OpenGL::OpenGL OpenGL::EGL)
# EGL's and GL's headers define macros with everyday names.
set_source_files_properties(filament/driver_compiler.cc filament/egl_context.cc
  filament/egl_platform.cc ${material_table}
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_library(scenecast_aligned_allocation OBJECT filament/aligned_allocation.cc)
scenecast_configure(scenecast_aligned_allocation)
