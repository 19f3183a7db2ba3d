scenecast_library(scenecast_assets
  SOURCES asset_cache.cc geometry.cc image_edits.cc model.cc panorama.cc radiance.cc shapes.cc
          sprite_atlas.cc vertex_frames.cc
          gltf/accessor.cc gltf/animation.cc gltf/document.cc gltf/draco.cc gltf/hierarchy.cc
          gltf/import.cc gltf/item.cc gltf/material.cc gltf/primitive.cc
          obj/import.cc obj/material.cc obj/polygon.cc
  PUBLIC scenecast_store scenecast_image scenecast_sim
  PRIVATE PkgConfig::draco meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json yuv)
