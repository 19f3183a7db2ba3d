// The gRPC service: which handler serves each method, and who may call it. Each call has a thread.
#pragma once

#include <memory>

namespace grpc {
class Service;
}

namespace scenecast::rpc {

struct Backend;

std::unique_ptr<grpc::Service> NewService(Backend& backend);

}  // namespace scenecast::rpc
