// Warnings about settings that are valid, but will not do what they seem to ask for.
#pragma once

#include "server/scene/record.h"

namespace scenecast::scene {

// Those that hold for `after` and did not for `before`, which may be null.
std::vector<std::string> NewAdvice(const Key& key, const Record* before, const Record& after);

}  // namespace scenecast::scene
