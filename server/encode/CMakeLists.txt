scenecast_library(scenecast_encode
  SOURCES encoder.cc encoder_kind.cc encoder_list.cc h264_sps.cc libav.cc stream_encoder.cc
          video_encoder.cc video_session.cc yuv.cc
  PUBLIC scenecast_wire scenecast_image
  PRIVATE scenecast_telemetry PkgConfig::scenecast_avcodec yuv)
# The colour matrix relies on the vectoriser.
set_source_files_properties(yuv.cc PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)
