#include "server/api/handlers/server_calls.h"

#include "server/api/server_reports.h"

namespace scenecast::api {

absl::Status GetServerInfo(Context& context, const v1::GetServerInfoRequest& /*request*/) {
  v1::ServerInfo info = InfoOf(context.backend);
  const access::Grant& grant = *context.caller.grant;
  static_assert(static_cast<int>(access::Role::kAdmin) + 1 == v1::ROLE_ADMIN);
  info.set_role(static_cast<v1::Role>(static_cast<int>(grant.role) + 1));
  info.set_caller(grant.name);
  info.set_subtree(grant.subtree);
  return context.call.Reply(info);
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
