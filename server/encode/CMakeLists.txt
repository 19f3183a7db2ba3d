scenecast_library(scenecast_encode
  SOURCES encoder.cc h264_encoder.cc h264_session.cc yuv.cc
  PUBLIC scenecast_wire scenecast_image
  PRIVATE PkgConfig::scenecast_avcodec yuv)
# The colour matrix relies on the vectoriser.
set_source_files_properties(yuv.cc PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)
if(SCENECAST_SANITIZE STREQUAL "thread")
  # The loader picks among its clones before the sanitizer has started.
  set_property(SOURCE yuv.cc APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=thread)
endif()
