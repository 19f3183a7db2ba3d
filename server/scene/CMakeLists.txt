scenecast_library(scenecast_scene
  PUBLIC scenecast_history scenecast_replication Threads::Threads)
