scenecast_library(scenecast_assets
  PUBLIC scenecast_store scenecast_image scenecast_sim
  PRIVATE ${SCENECAST_DRACO} meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json yuv
          PkgConfig::fonts
    PkgConfig::scenecast_icu PkgConfig::zstd)

find_file(SCENECAST_FONT DejaVuSans.ttf REQUIRED PATHS /usr/share/fonts
  PATH_SUFFIXES truetype/dejavu dejavu dejavu-sans-fonts TTF)
set_source_files_properties(font.cc PROPERTIES COMPILE_DEFINITIONS SCENECAST_FONT="${SCENECAST_FONT}")

# The converter compiles it too, and the tests link both.
set_source_files_properties(obj/polygon.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
