// The names of scenes, and the keys of what they hold.
#pragma once

#include <optional>
#include <string>

#include <absl/status/status.h>

namespace scenecast::scene {

enum class Kind : uint8_t { kSettings, kMaterial, kNode };

struct Key {
  Kind kind = Kind::kSettings;
  // Empty for the settings, of which a scene has one.
  std::string id;

  bool operator==(const Key&) const = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Key& key) {
    return Hash::combine(std::move(hash), key.kind, key.id);
  }
};

// Such as "fox", or "fox/head" for one of its parts.
struct NodeOrPart {
  explicit NodeOrPart(const std::string& text);

  std::string node;
  std::optional<std::string> part;
};

// Of the node that a part of the model of `owner` gets for its components.
inline std::string IdOfPartNode(const std::string& owner, const std::string& part) {
  return owner + "." + part;
}

// Such as `node "crate"`.
std::string Describe(const Key& key);

// NODE_NOT_FOUND or MATERIAL_NOT_FOUND, for a field that names `key`. `hint` ends the message.
absl::Status Missing(const std::string& field, const Key& key, const std::string& hint);

// These give INVALID_NAME.
absl::Status CheckId(const std::string& id);
absl::Status CheckSceneName(const std::string& name);

}  // namespace scenecast::scene
