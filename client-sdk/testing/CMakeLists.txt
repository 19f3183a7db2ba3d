# The part that needs no GoogleTest, which the benchmarks use too.
scenecast_library(scenecast_test_server
  SOURCES src/launch.cc src/process.cc src/test_server.cc
  PUBLIC scenecast::client
  PRIVATE scenecast_wire)
target_include_directories(scenecast_test_server PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

scenecast_library(scenecast_testing
  SOURCES src/failure_files.cc src/picture_matchers.cc src/scene_test.cc
  PUBLIC scenecast_test_server scenecast::decode GTest::gmock
  PRIVATE scenecast_wire)
add_library(scenecast::testing ALIAS scenecast_testing)
