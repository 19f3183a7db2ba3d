scenecast_library(scenecast_worker
  PUBLIC scenecast_ipc scenecast_render scenecast_encode Threads::Threads)
