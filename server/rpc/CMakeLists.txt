scenecast_library(scenecast_rpc
  SOURCES asset_calls.cc attendance.cc backend.cc call.cc caller.cc commit_stream.cc credentials.cc
          forwarding.cc gate.cc listen_address.cc query_calls.cc render_calls.cc scene_calls.cc
          self_check.cc server.cc service.cc
  PUBLIC scenecast_fleet scenecast_stream scenecast_access
  PRIVATE scenecast_render scenecast_service scenecast_metrics ${GRPC_REFLECTION})
