# It shares none of the others' headers, and Highway sets options of its own.
add_subdirectory(sim)
scenecast_precompile(scenecast_server_headers
  HEADERS ${scenecast_common_headers} absl/container/flat_hash_map.h absl/container/flat_hash_set.h
          google/protobuf/generated_message_reflection.h google/protobuf/map_entry.h
          google/protobuf/map_field_inl.h google/protobuf/message.h)

add_subdirectory(limits)
add_subdirectory(telemetry)
add_subdirectory(access)
add_subdirectory(store)
add_subdirectory(assets)
add_subdirectory(physics)
add_subdirectory(scene)
add_subdirectory(batch)
add_subdirectory(overlay)
add_subdirectory(render)
add_subdirectory(encode)
add_subdirectory(ipc)
add_subdirectory(worker)
add_subdirectory(scheduler)
add_subdirectory(stream)
add_subdirectory(fleet)
add_subdirectory(rpc)

scenecast_program(scenecast-server
  SOURCES main.cc
  PRIVATE scenecast_rpc scenecast_worker  scenecast_aligned_allocation CLI11::CLI11)
