scenecast_library(scenecast_access
  SOURCES grant.cc quotas.cc token_file.cc
  PUBLIC scenecast_limits
  PRIVATE scenecast_store OpenSSL::Crypto nlohmann_json::nlohmann_json)
