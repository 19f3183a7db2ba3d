#include "server/model/ids.h"

#include <algorithm>

#include <absl/strings/ascii.h>

#include "wire/protocol/conventions.h"
#include "wire/status/errors.h"

namespace scenecast::scene {

NodeOrPart::NodeOrPart(const std::string& text) : node(text) {
  // One that starts with a slash is left whole, and so names no node.
  const size_t slash = text.find('/');
  if (slash == std::string::npos || slash == 0) return;
  node.resize(slash);
  part = text.substr(slash + 1);
}

std::string Describe(const Key& key) {
  if (key.kind == Kind::kSettings) return "the scene";
  return fmt::format("{} {}", key.kind == Kind::kNode ? "node" : "material", wire::Quoted(key.id));
}

absl::Status Missing(const std::string& field, const Key& key, const std::string& hint) {
  const bool node = key.kind == Kind::kNode;
  return wire::FieldError(node ? v1::REASON_NODE_NOT_FOUND : v1::REASON_MATERIAL_NOT_FOUND, field,
                          fmt::format("is {}, but there is no such {}{}", wire::Quoted(key.id),
                                      node ? "node" : "material", hint));
}

absl::Status CheckId(const std::string& id) {
  const auto forbidden = [](char c) { return c == '/' || absl::ascii_iscntrl(c); };
  if (!id.empty() && id.size() <= 256 && std::ranges::none_of(id, forbidden))
    return absl::OkStatus();
  return wire::FieldError(
      v1::REASON_INVALID_NAME, "id",
      fmt::format("is {}; it must be 1 to 256 bytes, with no \"/\" and no control characters",
                  wire::Quoted(id)));
}

absl::Status CheckSceneName(const std::string& name) {
  if (wire::IsSceneName(name)) return absl::OkStatus();
  return wire::FieldError(
      v1::REASON_INVALID_NAME, "scene",
      fmt::format(R"(is {}; it must be 1 to 128 ASCII letters, digits, ".", "_" and "-")",
                  wire::Quoted(name)));
}

}  // namespace scenecast::scene
