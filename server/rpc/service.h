// The gRPC handlers. Each runs on a thread of its own, and translates and no more.
#pragma once

#include <memory>

namespace grpc {
class Service;
}

namespace scenecast::rpc {

struct Backend;

std::unique_ptr<grpc::Service> NewService(Backend& backend);

}  // namespace scenecast::rpc
