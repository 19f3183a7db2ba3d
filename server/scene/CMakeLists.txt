scenecast_library(scenecast_scene
  SOURCES compile.cc connections.cc drawable.cc edit_history.cc field_path.cc field_rules.cc
          ids.cc lamp.cc ledger.cc lens.cc look.cc lookup.cc patch.cc placement.cc precondition.cc
          record_builder.cc replica.cc scene.cc scene_clock.cc scene_registry.cc settings.cc shot.cc
          snapshot.cc transaction.cc transaction_checks.cc viewpoint.cc
  PUBLIC scenecast_assets absl::flat_hash_map absl::flat_hash_set absl::node_hash_map)
