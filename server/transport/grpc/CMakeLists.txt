scenecast_library(scenecast_grpc
  PUBLIC scenecast_api
  PRIVATE scenecast_service ${GRPC_REFLECTION})
