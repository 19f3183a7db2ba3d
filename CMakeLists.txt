cmake_minimum_required(VERSION 3.25)
project(scenecast VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(proto)
add_subdirectory(wire)
add_subdirectory(image)
add_subdirectory(server)
add_subdirectory(client-sdk)
add_subdirectory(viewer)

enable_testing()
add_subdirectory(tests)
