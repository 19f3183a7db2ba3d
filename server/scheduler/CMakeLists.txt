scenecast_library(scenecast_scheduler
  PUBLIC scenecast_ipc Threads::Threads)
