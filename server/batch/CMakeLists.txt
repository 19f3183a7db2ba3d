scenecast_library(scenecast_batch
  PUBLIC scenecast_replica
  PRIVATE ${SCENECAST_EMBREE})
# Its loops over samples and points rely on the vectoriser.
set_source_files_properties(occlusion_buffer.cc PROPERTIES
  COMPILE_OPTIONS "-O3;-fno-trapping-math" SKIP_PRECOMPILE_HEADERS ON)
