scenecast_library(scenecast_physics
  PUBLIC absl::statusor glm::glm
  PRIVATE PkgConfig::bullet)
