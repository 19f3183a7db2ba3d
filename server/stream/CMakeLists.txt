scenecast_library(scenecast_stream
  SOURCES frame_info.cc link.cc pacer.cc rate_control.cc render_thread.cc shared_pictures.cc
          still.cc ticker.cc view.cc view_config.cc helm.cc drag.cc surface_queries.cc view_input.cc
  PUBLIC scenecast_render scenecast_encode Threads::Threads)
