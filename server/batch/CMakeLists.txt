scenecast_library(scenecast_batch
  SOURCES batcher.cc draw_order.cc frame_plan.cc gather.cc node_pieces.cc palette.cc piece_store.cc
          ribbon.cc shadow_piece.cc slot_table.cc
  PUBLIC scenecast_scene)
