scenecast_library(scenecast_scheduler
  SOURCES dispatcher.cc lane.cc placement.cc render_pool.cc supervision.cc worker_link.cc
          worker_process.cc
  PUBLIC scenecast_ipc Threads::Threads)
