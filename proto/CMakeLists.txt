# scenecast_messages holds the messages and knows nothing of gRPC. scenecast_service adds the stubs.

file(GLOB protos CONFIGURE_DEPENDS scenecast/v1/*.proto)
set(out ${CMAKE_CURRENT_BINARY_DIR})
set(protoc protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} -I ${Protobuf_INCLUDE_DIR})

# One run for each file, so that an edit recompiles only what includes it.
foreach(proto IN LISTS protos)
  get_filename_component(name ${proto} NAME_WE)
  set(stem ${out}/scenecast/v1/${name})
  add_custom_command(OUTPUT ${stem}.pb.cc ${stem}.pb.h
    COMMAND ${protoc} --cpp_out=${out} ${proto}
    DEPENDS ${proto})
  list(APPEND message_sources ${stem}.pb.cc)
endforeach()
add_library(scenecast_messages STATIC ${message_sources})
target_include_directories(scenecast_messages SYSTEM PUBLIC $<BUILD_INTERFACE:${out}>)
target_link_libraries(scenecast_messages PUBLIC protobuf::libprotobuf)
# protoc gives two private arrays the same name in every file.
set_target_properties(scenecast_messages PROPERTIES
  UNITY_BUILD_BATCH_SIZE 25 UNITY_BUILD_UNIQUE_ID SCENECAST_FILE
  UNITY_BUILD_CODE_BEFORE_INCLUDE "#include \"${CMAKE_CURRENT_SOURCE_DIR}/unity_names.inc\"")

function(scenecast_stubs target name)
  set(proto ${CMAKE_CURRENT_SOURCE_DIR}/scenecast/v1/${name}.proto)
  set(stem ${out}/scenecast/v1/${name}.grpc)
  add_custom_command(OUTPUT ${stem}.pb.cc ${stem}.pb.h
    COMMAND ${protoc} --grpc_out=${out} --plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN} ${proto}
    DEPENDS ${proto})
  add_library(${target} STATIC ${stem}.pb.cc)
  target_link_libraries(${target} PUBLIC scenecast_messages PkgConfig::scenecast_grpc)
endfunction()
scenecast_stubs(scenecast_service service)
if(NOT SCENECAST_SDK_ONLY)
  scenecast_stubs(scenecast_fleet_service fleet)
endif()
# No code names the service's descriptor, so the linker would drop it, and reflection needs it.
target_link_options(scenecast_service
  INTERFACE LINKER:--undefined=descriptor_table_scenecast_2fv1_2fservice_2eproto)

# The contract with its comments, which the SDK's types are generated from.
set(SCENECAST_DESCRIPTORS ${out}/scenecast.desc)
set(SCENECAST_DESCRIPTORS ${SCENECAST_DESCRIPTORS} PARENT_SCOPE)
add_custom_command(OUTPUT ${SCENECAST_DESCRIPTORS}
  COMMAND ${protoc} --include_imports --include_source_info
          --descriptor_set_out=${SCENECAST_DESCRIPTORS} ${protos}
  DEPENDS ${protos})
add_custom_target(scenecast_descriptors DEPENDS ${SCENECAST_DESCRIPTORS})
