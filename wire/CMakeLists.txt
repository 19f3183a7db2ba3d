# What both ends of the protocol agree on beyond its messages: protocol/ has its conventions, status/
# its errors, files/ the file formats that both ends read, scene_file/ the JSON of scene files and
# of models' extras, lens/ OpenCV's distortion, and shapes/ the triangles of its shapes.
scenecast_library(scenecast_wire
  PUBLIC scenecast_messages absl::status absl::statusor fmt::fmt glm::glm
  PRIVATE absl::cord OpenSSL::Crypto nlohmann_json::nlohmann_json PkgConfig::scenecast_icu
    PkgConfig::scenecast_pugixml)
