#include "server/api/handlers/server_calls.h"

#include "server/api/server_reports.h"

namespace scenecast::api {

absl::Status GetServerInfo(Context& context, const v1::GetServerInfoRequest& /*request*/) {
  return context.call.Reply(InfoOf(context.backend));
}

absl::Status GetStats(Context& context, const v1::GetStatsRequest& /*request*/) {
  return context.call.Reply(StatsOf(context.backend));
}

absl::Status Echo(Context& context, v1::EchoMessage& request) {
  while (context.call.Write(request) && context.call.Read(request)) {
  }
  return absl::OkStatus();
}

}  // namespace scenecast::api
