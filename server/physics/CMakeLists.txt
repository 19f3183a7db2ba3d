scenecast_library(scenecast_physics
  SOURCES broadphase.cc character.cc contacts.cc mesh.cc narrowphase.cc queries.cc rigid_body.cc shape.cc tunnelling.cc world.cc
  PUBLIC absl::statusor glm::glm
  PRIVATE PkgConfig::bullet)
