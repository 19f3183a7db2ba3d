# What both ends of the protocol agree on beyond its messages.
scenecast_library(scenecast_wire
  SOURCES changes.cc digest.cc errors.cc gltf_container.cc obj_text.cc solids.cc spelling.cc
          tessellation.cc
  PUBLIC scenecast_messages absl::status absl::statusor fmt::fmt glm::glm
  PRIVATE absl::cord OpenSSL::Crypto nlohmann_json::nlohmann_json)
