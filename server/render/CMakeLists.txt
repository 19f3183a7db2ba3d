# opengl_platform.h declares a private interface of this one version.
find_package(filament 1.9.25 EXACT REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
include(materials/compile.cmake)

scenecast_library(scenecast_render
  SOURCES adaptive_detail.cc fxaa.cc history_feed.cc
          level_times.cc light_table.cc picture_metrics.cc renderer.cc
          resident_scene.cc resident_scenes.cc shader_trial.cc warm_up.cc filament/data_texture.cc
          filament/default_environment.cc filament/draw_pool.cc filament/driver_compiler.cc
          filament/egl_context.cc filament/egl_platform.cc filament/engine.cc
          filament/geometry_heap.cc filament/gl_calls.cc
          filament/gpu_textures.cc filament/heap_layout.cc filament/index_buffers.cc
          filament/light_system.cc filament/material_cache.cc filament/material_parameters.cc
          filament/mip_chain.cc filament/pass_executor.cc filament/readback_ring.cc
          filament/render_target.cc filament/sample_buffers.cc
          filament/shader_package.cc filament/sky_system.cc
          filament/sprite_table.cc filament/stdout_guard.cc filament/upload_budget.cc
          filament/warm_memory.cc passes/cpu_compositor.cc passes/frame_cache_key.cc
          passes/frame_renderer.cc passes/gpu_compositor.cc passes/identities.cc passes/picker.cc
          passes/picture_readback.cc passes/post_processor.cc passes/probe_atlas.cc
          passes/blended_layers.cc passes/draw_material.cc passes/floor_shadow_map.cc
          passes/hdr_effects.cc passes/occluder_maps.cc
          passes/scene_pass.cc passes/shadow_maps.cc passes/tone_mapping.cc ${material_table}
  PUBLIC scenecast_scene scenecast_replica
  PRIVATE scenecast_overlay scenecast_batch scenecast_base filament::filament OpenGL::OpenGL OpenGL::EGL
          yuv)
# EGL's and GL's headers define macros with everyday names.
set_source_files_properties(filament/driver_compiler.cc filament/egl_context.cc
  filament/egl_platform.cc filament/gl_calls.cc ${material_table}
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Their loops over pixels rely on the vectoriser.
set_source_files_properties(fxaa.cc picture_metrics.cc PROPERTIES
  COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)

add_library(scenecast_aligned_allocation OBJECT filament/aligned_allocation.cc)
scenecast_configure(scenecast_aligned_allocation)
