scenecast_library(scenecast_assets
  SOURCES asset_cache.cc geometry.cc gltf_accessor.cc gltf_document.cc gltf_import.cc
          gltf_material.cc gltf_primitive.cc model.cc shapes.cc sprite_atlas.cc
  PUBLIC scenecast_store scenecast_image
  PRIVATE PkgConfig::tinygltf nlohmann_json::nlohmann_json)
