# The programs that read foreign formats and make solids, each in a sandbox. STEP has its own, since
# Open CASCADE is large.
pkg_check_modules(seccomp REQUIRED IMPORTED_TARGET libseccomp)
pkg_check_modules(formats REQUIRED IMPORTED_TARGET assimp libavif libwebp libzip OpenEXR stb)
pkg_check_modules(sounds REQUIRED IMPORTED_TARGET libmpg123 ogg sndfile)
find_package(urdfdom REQUIRED)
find_package(console_bridge REQUIRED)

scenecast_library(scenecast_convert
  SOURCES glb_writer.cc job.cc mesh.cc sandbox.cc ../assets/obj/polygon.cc
  PUBLIC scenecast_base scenecast_wire nlohmann_json::nlohmann_json
  PRIVATE PkgConfig::seccomp meshoptimizer::meshoptimizer)

# The tests link both this and the server's importers, which have it too.
set_source_files_properties(../assets/obj/polygon.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

scenecast_library(scenecast_convert_formats
  SOURCES assimp/animation.cc assimp/material.cc assimp/mesh.cc assimp/scene.cc assimp/source.cc
    images.cc models.cc ply.cc sounds.cc three_mf.cc urdf.cc zip.cc
  PUBLIC scenecast_convert
  PRIVATE scenecast_image PkgConfig::formats PkgConfig::scenecast_pugixml urdfdom::urdfdom_model
    console_bridge::console_bridge PkgConfig::sounds)
scenecast_program(scenecast-convert SOURCES main.cc PRIVATE scenecast_convert_formats)

find_path(SCENECAST_OCCT_HEADERS STEPCAFControl_Reader.hxx PATH_SUFFIXES opencascade REQUIRED)
# Version 7.8 has one library in place of the first three.
find_library(SCENECAST_OCCT_STEP TKDESTEP)
set(step_libraries TKXDESTEP TKSTEP TKSTEPBase)
if(SCENECAST_OCCT_STEP)
  set(step_libraries TKDESTEP)
endif()
scenecast_program(scenecast-convert-step SOURCES step_main.cc
  PRIVATE scenecast_convert ${step_libraries} TKXSBase TKRWMesh TKXCAF TKLCAF TKCDF TKMesh TKTopAlgo
    TKBRep TKG3d TKMath TKService TKernel)
target_include_directories(scenecast-convert-step SYSTEM PRIVATE ${SCENECAST_OCCT_HEADERS})

add_subdirectory(solids)
