#include "server/transport/web/call_threads.h"

#include "server/api/dispatch.h"
#include "server/base/telemetry/log.h"
#include "wire/status/errors.h"

namespace scenecast::transport {

void CallThreads::Start(const std::string& method, const std::shared_ptr<WebCall>& call) {
  std::erase_if(running_, [](const auto& thread) {
    return thread.wait_for(Seconds(0)) == std::future_status::ready;
  });
  const auto row = std::ranges::find_if(
      api::AllMethods(), [&](const api::Method& one) { return one.descriptor.name() == method; });
  if (row == api::AllMethods().end())
    return call->End(absl::UnimplementedError("the server has no method " + wire::Quoted(method)));
  // The future outlasts the handler, and must not keep the call's queues.
  const auto handle = [this, row](std::shared_ptr<WebCall>&& given) {
    const std::shared_ptr<WebCall> own = std::move(given);
    const absl::Status status = api::Dispatch(backend_, *row, *own);
    own->End(status);
    if (status.ok()) return;
    telemetry::Log(telemetry::Level::kDebug, "a call failed",
                   {{"peer", own->peer()},
                    {"reason", wire::ReasonName(status)},
                    {"error", std::string(status.message())}});
  };
  try {
    running_.push_back(std::async(std::launch::async, handle, call));
  } catch (const std::system_error&) {
    call->End(absl::ResourceExhaustedError("the server cannot start another thread"));
  }
}

}  // namespace scenecast::transport
