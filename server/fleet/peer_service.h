// The service of fleet.proto.
#pragma once

#include <memory>

namespace grpc {
class Service;
}

namespace scenecast::fleet {

class Fleet;

std::unique_ptr<grpc::Service> NewPeerService(Fleet& fleet);

}  // namespace scenecast::fleet
