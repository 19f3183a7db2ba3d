#include "server/api/context.h"

#include "wire/status/errors.h"

namespace scenecast::api {

absl::Status MustStartWith(const char* field) {
  return wire::FieldError(v1::REASON_INVALID_VALUE, field,
                          "must be the stream's first message, and come once");
}

}  // namespace scenecast::api
