#include "wire/status/errors.h"

#include <scenecast/errors.h>

namespace scenecast {

std::string ErrorReason(const absl::Status& status) { return wire::ReasonName(status); }

std::string ErrorField(const absl::Status& status) { return wire::ToError(status).field(); }

}  // namespace scenecast
