// Settings from the environment.
#pragma once

#include <cstdlib>
#include <string>

namespace scenecast {

// Empty if it is not set.
inline std::string Setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace scenecast
