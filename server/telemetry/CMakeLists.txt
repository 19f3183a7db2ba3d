scenecast_library(scenecast_telemetry
  SOURCES log.cc
  PRIVATE spdlog::spdlog nlohmann_json::nlohmann_json)
scenecast_library(scenecast_metrics
  SOURCES metrics_server.cc
  PUBLIC absl::statusor
  PRIVATE PkgConfig::prometheus ${SCENECAST_CIVETWEB})
