# It shares none of the others' headers, and Highway sets options of its own.
add_subdirectory(sim)
scenecast_precompile(scenecast_server_headers
  HEADERS ${scenecast_common_headers} absl/container/flat_hash_map.h absl/container/flat_hash_set.h
          google/protobuf/generated_message_reflection.h google/protobuf/map_entry.h
          google/protobuf/map_field_inl.h google/protobuf/message.h)

# tests/layers_test.py has the order in which they may include one another.
foreach(folder base store access assets convert physics model components transaction simulation state
        persistence history replication scene replica batch overlay encode render audio ipc worker
        scheduler stream fleet api transport/tls transport/grpc transport/web app)
  add_subdirectory(${folder})
endforeach()
