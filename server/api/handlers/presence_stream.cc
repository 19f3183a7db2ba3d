#include "server/api/handlers/presence_stream.h"

#include <thread>

#include "server/model/field_rules.h"
#include "server/model/values.h"

namespace scenecast::api {
namespace {

constexpr Seconds kInterval(0.05);

absl::Status CheckAttendRequest(const v1::AttendRequest& message) {
  RETURN_IF_ERROR(scene::AtMost(64, "awareness.selection", message.awareness().selection_size()));
  for (const std::string& name : message.awareness().selection())
    RETURN_IF_ERROR(scene::AtMostBytes(512, "awareness.selection", name));
  return scene::CheckFields(message);
}

void SendRosters(scene::Scene& scene, const Pipe<v1::AttendRequest, v1::Roster>& pipe,
                 const std::stop_token& stop) {
  v1::Roster roster;
  for (uint64_t known = 0; !stop.stop_requested();) {
    if (!scene.status().ok()) {
      pipe.hang_up();
      return;
    }
    const uint64_t version = scene.connections().AwaitRoster(known, 4 * kInterval, roster);
    if (std::exchange(known, version) == version || stop.stop_requested()) continue;
    if (!pipe.write(roster, false)) return;
    std::this_thread::sleep_for(kInterval);
  }
}

}  // namespace

absl::Status RunPresenceStream(scene::Scene& scene, v1::AttendRequest message,
                               const Pipe<v1::AttendRequest, v1::Roster>& pipe) {
  RETURN_IF_ERROR(CheckAttendRequest(message));
  scene::Connections& connections = scene.connections();
  ASSIGN_OR_RETURN(const auto connection, connections.Find(message.token()));
  const auto take_camera = [&] {
    connections.SetCamera(
        connection->client(),
        message.has_camera() ? std::make_shared<const v1::FreeCamera>(message.camera()) : nullptr);
  };
  const auto take_awareness = [&] {
    connections.SetAwareness(connection->client(),
                             message.has_awareness()
                                 ? std::make_shared<const v1::Awareness>(message.awareness())
                                 : nullptr);
  };
  connections.Attend(connection->client());
  take_camera();
  take_awareness();
  std::jthread writer([&](const std::stop_token& stop) { SendRosters(scene, pipe, stop); });
  absl::Status status;
  while (!message.leave() && status.ok() && pipe.read(message)) {
    status = CheckAttendRequest(message);
    if (status.ok() && message.has_camera()) take_camera();
    if (status.ok() && message.has_awareness()) take_awareness();
  }
  writer.request_stop();
  connections.Leave(connection->client(), message.leave());
  return status;
}

}  // namespace scenecast::api
