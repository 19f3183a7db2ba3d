scenecast_library(scenecast_model
  PUBLIC scenecast_assets absl::flat_hash_set absl::inlined_vector absl::node_hash_map)
