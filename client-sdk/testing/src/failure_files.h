// The pictures that a failed test leaves.
#pragma once

#include <scenecast/decoder.h>

namespace scenecast::test {

// Writes NAME.png in a folder of the running test's. Returns the path, or why it could not.
std::string SaveFailure(const std::string& name, const Image& image);

}  // namespace scenecast::test
