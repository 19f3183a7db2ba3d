scenecast_library(scenecast_rpc
  SOURCES backend.cc commit_stream.cc listen_address.cc server.cc service.cc
  PUBLIC scenecast_stream
  PRIVATE scenecast_service ${GRPC_REFLECTION} spdlog::spdlog)

