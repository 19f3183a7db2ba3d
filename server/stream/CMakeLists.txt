scenecast_library(scenecast_stream
  SOURCES bandwidth_estimator.cc camera_input_buffer.cc drag.cc frame_info.cc pacer.cc
          rate_control.cc render_thread.cc shared_pictures.cc still.cc surface_queries.cc ticker.cc
          view.cc view_config.cc view_input.cc
  PUBLIC scenecast_render scenecast_encode Threads::Threads)
