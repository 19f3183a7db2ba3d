set(stem ${CMAKE_CURRENT_BINARY_DIR}/generated/server/ipc/worker)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/generated)
add_custom_command(OUTPUT ${stem}.pb.cc ${stem}.pb.h
  COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR}/proto -I ${PROJECT_SOURCE_DIR} -I ${Protobuf_INCLUDE_DIR}
          --cpp_out=${CMAKE_CURRENT_BINARY_DIR}/generated ${CMAKE_CURRENT_SOURCE_DIR}/worker.proto
  DEPENDS worker.proto)
add_library(scenecast_ipc_messages STATIC ${stem}.pb.cc)
target_include_directories(scenecast_ipc_messages SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(scenecast_ipc_messages PUBLIC scenecast_messages)

scenecast_library(scenecast_ipc
  PUBLIC scenecast_ipc_messages scenecast_scene scenecast_replica)
