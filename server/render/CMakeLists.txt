# opengl_platform.h declares a private interface of this one version.
find_package(filament 1.9.25 EXACT REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
include(materials/compile.cmake)

scenecast_library(scenecast_render
  SOURCES canvas.cc darkroom.cc data_texture.cc draw_pool.cc driver_compiler.cc egl_context.cc
          egl_platform.cc engine.cc filament_post.cc gallery.cc geometry_heap.cc gpu_textures.cc
          heap_layout.cc index_buffers.cc light_system.cc light_table.cc material_shelf.cc mip_chain.cc
          painter.cc render_target.cc renderer.cc resident_scene.cc shader_package.cc shader_trial.cc
          shadow_maps.cc shooter.cc sky_system.cc sprite_table.cc stdout_guard.cc studio.cc
          circumstances.cc identities.cc picker.cc upload_budget.cc warm_memory.cc warm_up.cc
          ${material_table}
  PUBLIC scenecast_scene
  PRIVATE scenecast_overlay scenecast_batch scenecast_telemetry filament::filament OpenGL::OpenGL OpenGL::EGL)
# EGL's and GL's headers define macros with everyday names.
set_source_files_properties(driver_compiler.cc egl_context.cc egl_platform.cc ${material_table}
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_library(scenecast_aligned_allocation OBJECT aligned_allocation.cc)
scenecast_configure(scenecast_aligned_allocation)
