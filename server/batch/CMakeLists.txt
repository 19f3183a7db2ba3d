scenecast_library(scenecast_batch
  SOURCES batcher.cc damage.cc deformation.cc draw_order.cc frame_plan.cc gather.cc
          ground_shadow_item.cc item_store.cc light_plan.cc node_items.cc palette.cc
          particle_items.cc ribbon.cc shadow_plan.cc slot_table.cc sprite_budget.cc sprite_order.cc
  PUBLIC scenecast_scene)
