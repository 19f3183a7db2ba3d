scenecast_library(scenecast_assets
  SOURCES asset_cache.cc geometry.cc image_edits.cc model.cc panorama.cc radiance.cc shapes.cc
          sprite_atlas.cc vertex_frames.cc atmosphere.cc backdrop.cc color_lut.cc font.cc light_rows.cc
          shader_code.cc
          shader_tokens.cc loop_budget.cc lod.cc simplify.cc
          gltf/accessor.cc gltf/animation.cc gltf/document.cc gltf/draco.cc gltf/hierarchy.cc
          gltf/import.cc gltf/item.cc gltf/material.cc gltf/primitive.cc
          obj/import.cc obj/material.cc obj/polygon.cc
  PUBLIC scenecast_store scenecast_image scenecast_sim
  PRIVATE ${SCENECAST_DRACO} meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json yuv
          PkgConfig::fonts)

find_file(SCENECAST_FONT DejaVuSans.ttf REQUIRED PATHS /usr/share/fonts
  PATH_SUFFIXES truetype/dejavu dejavu dejavu-sans-fonts TTF)
set_source_files_properties(font.cc PROPERTIES COMPILE_DEFINITIONS SCENECAST_FONT="${SCENECAST_FONT}")
