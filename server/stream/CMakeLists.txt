scenecast_library(scenecast_stream
  PUBLIC scenecast_scheduler scenecast_encode Threads::Threads)
