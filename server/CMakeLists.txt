add_subdirectory(limits)
add_subdirectory(telemetry)
add_subdirectory(access)
add_subdirectory(store)
add_subdirectory(assets)
add_subdirectory(sim)
add_subdirectory(physics)
add_subdirectory(scene)
add_subdirectory(batch)
add_subdirectory(overlay)
add_subdirectory(render)
add_subdirectory(encode)
add_subdirectory(stream)
add_subdirectory(fleet)
add_subdirectory(rpc)

scenecast_program(scenecast-server
  SOURCES main.cc
  PRIVATE scenecast_rpc scenecast_aligned_allocation CLI11::CLI11)
