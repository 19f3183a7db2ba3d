# A project of your own that uses Scenecast. Copy this folder.
cmake_minimum_required(VERSION 3.25)
project(quickstart CXX)

set(SCENECAST_GIT "" CACHE STRING "Build the SDK from this git URL, and not take the installed one")
if(SCENECAST_GIT)
  include(FetchContent)
  FetchContent_Declare(scenecast GIT_REPOSITORY ${SCENECAST_GIT} GIT_TAG HEAD)
  FetchContent_MakeAvailable(scenecast)
else()
  find_package(scenecast REQUIRED)
endif()

add_executable(quickstart main.cc)
target_link_libraries(quickstart PRIVATE scenecast::client)

if(TARGET scenecast::testing)
  find_package(GTest REQUIRED)
  add_executable(room_test room_test.cc)
  target_link_libraries(room_test PRIVATE scenecast::testing GTest::gtest_main)
  enable_testing()
  include(GoogleTest)
  # The golden image is found from here.
  gtest_discover_tests(room_test WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    PROPERTIES ENVIRONMENT SCENECAST_TEST_OUTPUT=${CMAKE_CURRENT_BINARY_DIR}/failures)
endif()
