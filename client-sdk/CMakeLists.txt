# The SDK's plain structs, and their conversions, are generated from proto/.
scenecast_program(scenecast-sdk-generator
  SOURCES generator/main.cc generator/cpp_types.cc generator/conversions.cc generator/declarations.cc
  PRIVATE protobuf::libprotobuf absl::strings fmt::fmt)
set_target_properties(scenecast-sdk-generator PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated}/scenecast)
add_custom_command(
  OUTPUT ${generated}/scenecast/types.h ${generated}/conversions.h ${generated}/conversions.cc
  COMMAND scenecast-sdk-generator ${SCENECAST_DESCRIPTORS} ${generated}
          Scene Shot StreamSettings NodeFilter CommitResponse SceneInfo ServerInfo Poses InstanceRange
          Spawn ParticleCounts ParticleFilter ParticleEvents WatchEvent Roster Checkpoint
          VertexRange ModelInfo CameraInput Push ContactFilter ContactEvents InputFilter InputEvents
          CastRaysRequest Hits Volume Overlaps WorldBounds NodePoses Link Lidar SeenObject
          Moment RevisionList
  DEPENDS scenecast-sdk-generator scenecast_descriptors ${SCENECAST_DESCRIPTORS})

file(READ looks/studio.json STUDIO_LOOK)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS looks/studio.json)
configure_file(src/look_files.cc.in ${generated}/look_files.cc @ONLY)

scenecast_library(scenecast_client
  SOURCES src/archive.cc src/backup.cc src/token_keeper.cc src/client.cc src/color.cc src/connection.cc src/edit.cc src/errors.cc
          src/files.cc src/links.cc src/mesh_builder.cc src/presence.cc src/projection.cc src/watch.cc
          src/frame.cc src/local_asset.cc src/model_root.cc src/pipeline.cc src/remote_scene.cc src/still.cc
          src/event_watch.cc src/queries.cc src/text_check.cc src/transport.cc src/upload.cc src/view.cc
          src/scene_file/changes.cc src/scene_file/scene_file.cc src/scene_file/writer.cc
          src/handle_drag.cc src/handles.cc src/review.cc src/channels.cc src/trace_rays.cc src/wav.cc
          src/looks.cc ${generated}/look_files.cc ${generated}/conversions.cc
  PUBLIC absl::status absl::statusor glm::glm
  PRIVATE PkgConfig::scenecast_icu PkgConfig::scenecast_pugixml scenecast_wire scenecast_service
    nlohmann_json::nlohmann_json Threads::Threads)
target_include_directories(scenecast_client PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_include_directories(scenecast_client SYSTEM PUBLIC $<BUILD_INTERFACE:${generated}>)
target_compile_features(scenecast_client PUBLIC cxx_std_20)
add_library(scenecast::client ALIAS scenecast_client)

if(NOT SCENECAST_HAS_DECODE)
  return()
endif()
scenecast_library(scenecast_decode
  SOURCES src/decode/compare.cc src/decode/decoder.cc src/decode/mp4_writer.cc src/decode/player.cc
          src/decode/record.cc src/decode/replay.cc src/decode/rgb.cc src/decode/audio_decoder.cc
          src/decode/sound_track.cc
  PUBLIC scenecast::client
  PRIVATE scenecast_image fmt::fmt PkgConfig::scenecast_avcodec PkgConfig::scenecast_avformat yuv)
# The colour matrix relies on the vectoriser.
set_source_files_properties(src/decode/rgb.cc PROPERTIES COMPILE_OPTIONS -O3)
add_library(scenecast::decode ALIAS scenecast_decode)

if(SCENECAST_HAS_TESTING)
  add_subdirectory(testing)
endif()

if(NOT SCENECAST_HAS_TOOLS)
  return()
endif()
scenecast_program(scenecast
  SOURCES cli/main.cc cli/edit_commands.cc cli/picture_commands.cc cli/progress_bar.cc
          cli/diff_command.cc cli/followed_files.cc cli/history_commands.cc
          cli/link_commands.cc cli/parts_command.cc cli/server_commands.cc cli/sharing_commands.cc
  PRIVATE scenecast::decode scenecast_wire absl::strings CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)

if(SCENECAST_SDK_ONLY)
  return()
endif()
# The quickstart is a project of its own. This has it compiled and linted with the rest.
add_library(scenecast_quickstart OBJECT examples/quickstart/main.cc examples/quickstart/room_test.cc)
target_link_libraries(scenecast_quickstart PRIVATE scenecast::testing)
scenecast_configure(scenecast_quickstart)
target_compile_options(scenecast_quickstart PRIVATE -O0)
scenecast_program(scenecast-hello SOURCES examples/hello.cc PRIVATE scenecast::client)
scenecast_program(scenecast-tour SOURCES examples/tour.cc PRIVATE scenecast::decode)
scenecast_program(scenecast-together SOURCES examples/together.cc PRIVATE scenecast::client)
scenecast_program(scenecast-demo
  SOURCES examples/demo/armillary.cc examples/demo/camp.cc examples/demo/main.cc
  PRIVATE scenecast::decode)
scenecast_program(scenecast-sandbox
  SOURCES examples/sandbox/impacts.cc examples/sandbox/main.cc examples/sandbox/world.cc
  PRIVATE scenecast::client)
scenecast_program(scenecast-voxels
  SOURCES examples/voxels/main.cc examples/voxels/mesher.cc examples/voxels/player.cc
          examples/voxels/scenery.cc examples/voxels/sounds.cc examples/voxels/terrain.cc
  PRIVATE scenecast::client)
scenecast_program(scenecast-forest SOURCES examples/forest.cc PRIVATE scenecast::client)
# The programs of docs/tutorials.
scenecast_program(scenecast-tutorial-orbit SOURCES examples/tutorials/orbit.cc PRIVATE scenecast::decode)
scenecast_program(scenecast-tutorial-keeper SOURCES examples/tutorials/keeper.cc PRIVATE scenecast::client)
scenecast_program(scenecast-tutorial-sailor SOURCES examples/tutorials/sailor.cc PRIVATE scenecast::client)
scenecast_program(scenecast-tutorial-test
  SOURCES examples/tutorials/coast_test.cc
  PRIVATE scenecast::testing GTest::gtest_main)
target_compile_options(scenecast-tutorial-test PRIVATE -O0)
