scenecast_library(scenecast_batch
  SOURCES batcher.cc deformation.cc draw_order.cc frame_plan.cc gather.cc node_pieces.cc palette.cc
          piece_store.cc particle_pieces.cc ribbon.cc shadow_piece.cc slot_table.cc sprite_budget.cc
          sprite_order.cc light_plan.cc shadow_plan.cc damage.cc
  PUBLIC scenecast_scene)
