scenecast_library(scenecast_batch
  PUBLIC scenecast_replica
  PRIVATE ${SCENECAST_EMBREE})
# Their loops over samples, points and corners rely on the vectoriser and on unrolling.
set_source_files_properties(occlusion_buffer.cc triangle_filter.cc PROPERTIES
  COMPILE_OPTIONS "-O3;-fno-trapping-math" SKIP_PRECOMPILE_HEADERS ON)
