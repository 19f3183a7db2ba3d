scenecast_program(scenecast-server
  SOURCES listen_address.cc main.cc self_check.cc server.cc start_backend.cc start_web.cc
  PRIVATE scenecast_grpc scenecast_web scenecast_worker scenecast_metrics scenecast_aligned_allocation CLI11::CLI11)
add_dependencies(scenecast-server scenecast-convert scenecast-convert-solid scenecast-convert-step)
