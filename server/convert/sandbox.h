// Confines a converter, since the libraries that it calls trust their input.
#pragma once

#include <absl/status/status.h>

#include "server/base/limits/limits.h"

namespace scenecast::convert {

// From here on the process can compute, and use the descriptors that it has. It cannot open a file
// or a socket, start a thread or a program, or signal another process, and its memory, time and
// output have caps. It needs no privilege and no namespace.
absl::Status EnterSandbox(const Limits& limits);

}  // namespace scenecast::convert
