scenecast_library(scenecast_sim
  PUBLIC glm::glm PkgConfig::hwy)
# With no fused multiply-adds, every instruction set gives the same particles to the bit.
target_compile_options(scenecast_sim PRIVATE -ffp-contract=off)
# Highway includes it again for each instruction set.
set_source_files_properties(particle_kernels.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
