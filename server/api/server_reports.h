// What the server says of itself.
#pragma once

#include "scenecast/v1/server.pb.h"
#include "server/api/backend.h"
#include "server/base/telemetry/metrics_server.h"

namespace scenecast::api {

v1::ServerInfo InfoOf(const Backend& backend);
std::vector<telemetry::Reading> ReadingsOf(const Backend& backend);
v1::Stats StatsOf(const Backend& backend);

}  // namespace scenecast::api
