scenecast_library(scenecast_grpc
  PUBLIC scenecast_api scenecast_tls
  PRIVATE scenecast_service ${GRPC_REFLECTION})
