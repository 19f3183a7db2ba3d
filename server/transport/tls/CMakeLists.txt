scenecast_library(scenecast_tls
  PUBLIC scenecast_base OpenSSL::SSL
  PRIVATE scenecast_store)
