// Warnings about settings that are valid, but will not do what they seem to ask for.
#pragma once

#include "server/model/record.h"

namespace scenecast::scene {

// A record, which may be null, with the settings of the scene at the same moment.
struct InScene {
  const Record* record = nullptr;
  const Record& settings;
};

// Those that hold after a commit and did not before it.
std::vector<std::string> NewWarnings(const Key& key, const InScene& before, const InScene& after);

}  // namespace scenecast::scene
