scenecast_library(scenecast_web_routes
  SOURCES routes.cc site_policy.cc
  PUBLIC scenecast_wire
  PRIVATE absl::strings)

# The page is built by viewer/web, as a source file.
set_source_files_properties(${SCENECAST_PAGE_SOURCE} PROPERTIES GENERATED ON)
scenecast_library(scenecast_page SOURCES ${SCENECAST_PAGE_SOURCE})
add_dependencies(scenecast_page scenecast_web_files)
set_target_properties(scenecast_page PROPERTIES UNITY_BUILD OFF)

scenecast_library(scenecast_web
  SOURCES call_threads.cc connection.cc http_session.cc socket_session.cc web_call.cc web_server.cc
  PUBLIC scenecast_api scenecast_tls scenecast_web_routes
  PRIVATE scenecast_page Boost::headers OpenSSL::SSL)
# GCC takes some of Asio's inlined buffers for uninitialised.
target_compile_options(scenecast_web PRIVATE
  $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
