scenecast_library(scenecast_access
  PUBLIC scenecast_base
  PRIVATE scenecast_store OpenSSL::Crypto CURL::libcurl PkgConfig::jwt nlohmann_json::nlohmann_json)
