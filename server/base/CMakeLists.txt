scenecast_library(scenecast_base
  SOURCES call/call.cc call/call_scope.cc limits/limits.cc limits/memory_budget.cc telemetry/log.cc
  PUBLIC scenecast_wire absl::flat_hash_map
  PRIVATE spdlog::spdlog nlohmann_json::nlohmann_json)
scenecast_library(scenecast_metrics
  SOURCES telemetry/metrics_server.cc
  PUBLIC absl::statusor
  PRIVATE PkgConfig::prometheus ${SCENECAST_CIVETWEB})
