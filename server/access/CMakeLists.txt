scenecast_library(scenecast_access
  PUBLIC scenecast_base
  PRIVATE scenecast_store OpenSSL::Crypto nlohmann_json::nlohmann_json)
