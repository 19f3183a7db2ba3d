scenecast_library(scenecast_batch
  SOURCES batcher.cc cull_view.cc damage.cc deformation.cc draw_order.cc frame_plan.cc gather.cc
          ground_shadow_item.cc item_store.cc light_plan.cc lod_cache.cc node_items.cc
          occlusion_buffer.cc palette.cc particle_items.cc ribbon.cc shadow_plan.cc slot_table.cc
          sprite_budget.cc sprite_order.cc visibility.cc
  PUBLIC scenecast_scene)
# Its loops over samples and points rely on the vectoriser.
set_source_files_properties(occlusion_buffer.cc PROPERTIES
  COMPILE_OPTIONS "-O3;-fno-trapping-math" SKIP_PRECOMPILE_HEADERS ON)
