cmake_minimum_required(VERSION 3.25)
project(scenecast VERSION 0.1.0 LANGUAGES C CXX)

string(COMPARE NOTEQUAL "${PROJECT_SOURCE_DIR}" "${CMAKE_SOURCE_DIR}" is_subproject)
option(SCENECAST_SDK_ONLY
  "Leave out the server and the tests, and each part whose libraries are missing" ${is_subproject})
# Another project builds only what it links.
set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ${is_subproject})

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)

# The SDK's libraries may go into a shared library, such as a plug-in.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_subdirectory(proto)
add_subdirectory(wire)
if(SCENECAST_HAS_DECODE)
  add_subdirectory(image)
endif()
add_subdirectory(client-sdk)
unset(CMAKE_POSITION_INDEPENDENT_CODE)
if(SCENECAST_HAS_VIEWER)
  add_subdirectory(viewer)
endif()
if(NOT SCENECAST_SDK_ONLY)
  add_subdirectory(viewer/web)
  add_subdirectory(server)
  enable_testing()
  add_subdirectory(tests)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
  include(cmake/debian.cmake)
endif()
