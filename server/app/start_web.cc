#include "server/app/start_web.h"

#include "server/base/telemetry/log.h"
#include "wire/protocol/conventions.h"
#include "wire/status/status_macros.h"

namespace scenecast::app {
namespace {

void LogNoWeb(const absl::Status& cause) {
  telemetry::Log(telemetry::Level::kWarning, "running on without the web viewer",
                 {{"cause", std::string(cause.message())}});
}

}  // namespace

absl::StatusOr<std::optional<WebPlan>> PlanWeb(const ServerOptions& options,
                                               const ListenAddress& grpc) {
  const bool by_default = options.web.empty();
  if (options.web == "off" || (by_default && grpc.port == 0)) return std::nullopt;
  std::string text = options.web.starts_with(':') ? grpc.host + options.web : options.web;
  if (by_default) text = "127.0.0.1:" + std::to_string(grpc.port + wire::kWebPortOffset);
  const absl::StatusOr<ListenAddress> checked =
      CheckListenAddress("--web", text, options.may_leave_loopback());
  if (!checked.ok() && !by_default) return checked.status();
  const ListenAddress address = checked.value_or(ListenAddress());
  ASSIGN_OR_RETURN(const transport::SitePolicy policy,
                   transport::SitePolicy::Create({.host = address.host,
                                                  .loopback = address.loopback,
                                                  .has_tokens = options.takes_tokens(),
                                                  .has_tls = !options.tls.cert.empty(),
                                                  .url = options.web_url,
                                                  .origins = options.web_origins}));
  if (checked.ok()) return WebPlan{address, policy, by_default};
  LogNoWeb(checked.status());
  return std::nullopt;
}

absl::StatusOr<std::unique_ptr<transport::WebServer>> StartWeb(const WebPlan& plan,
                                                               const transport::TlsSource* tls,
                                                               api::Backend& backend) {
  auto server =
      transport::WebServer::Start(backend, plan.address.host, plan.address.port, tls, plan.policy);
  if (server.ok() || !plan.by_default) return server;
  LogNoWeb(server.status());
  return nullptr;
}

}  // namespace scenecast::app
