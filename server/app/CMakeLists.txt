scenecast_program(scenecast-server
  SOURCES listen_address.cc main.cc self_check.cc server.cc start_backend.cc
  PRIVATE scenecast_grpc scenecast_worker scenecast_metrics scenecast_aligned_allocation CLI11::CLI11)
