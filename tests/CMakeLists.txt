scenecast_library(scenecast_processes
  SOURCES support/process.cc
  PUBLIC absl::status absl::statusor)

file(READ ${PROJECT_SOURCE_DIR}/client-sdk/examples/scenes/boxes.json BOXES_JSON)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/client-sdk/examples/scenes/boxes.json)
configure_file(bench/boxes_json.cc.in boxes_json.cc @ONLY)
scenecast_program(scenecast-bench
  SOURCES bench/main.cc bench/latency.cc ${CMAKE_CURRENT_BINARY_DIR}/boxes_json.cc
  PRIVATE scenecast::decode scenecast_render scenecast_encode scenecast_processes CLI11::CLI11
          nlohmann_json::nlohmann_json)
add_dependencies(scenecast-bench scenecast-server)
