pkg_check_modules(audio REQUIRED IMPORTED_TARGET openal opus)
scenecast_library(scenecast_audio
  PUBLIC scenecast_replica scenecast_state
  PRIVATE PkgConfig::audio)
