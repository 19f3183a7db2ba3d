scenecast_library(scenecast_stream
  PUBLIC scenecast_scheduler scenecast_encode scenecast_audio Threads::Threads)
