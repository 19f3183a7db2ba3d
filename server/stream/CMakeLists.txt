scenecast_library(scenecast_stream
  SOURCES bandwidth_estimator.cc camera_input_buffer.cc drag.cc pacer.cc picture_memory.cc
          rate_control.cc still.cc surface_queries.cc ticker.cc view.cc view_config.cc view_input.cc
  PUBLIC scenecast_scheduler scenecast_encode Threads::Threads)
