scenecast_library(scenecast_limits
  SOURCES call_scope.cc limits.cc memory_budget.cc
  PUBLIC scenecast_wire absl::flat_hash_map)
