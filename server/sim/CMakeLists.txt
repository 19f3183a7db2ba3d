scenecast_library(scenecast_sim SOURCES glide.cc trail_path.cc PUBLIC glm::glm)
