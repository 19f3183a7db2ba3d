scenecast_library(scenecast_worker
  SOURCES frame_info.cc queries.cc render_thread.cc replies.cc shared_pictures.cc still_job.cc
          view_session.cc worker.cc
  PUBLIC scenecast_ipc scenecast_render scenecast_encode Threads::Threads)
