scenecast_library(scenecast_encode
  PUBLIC scenecast_wire scenecast_image
  PRIVATE scenecast_base PkgConfig::scenecast_avcodec yuv)
# The colour matrix relies on the vectoriser.
set_source_files_properties(yuv.cc PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)
