#include "server/access/grant_json.h"

#include <map>
#include <set>

#include <nlohmann/json.hpp>

#include "wire/protocol/conventions.h"
#include "wire/status/errors.h"

namespace scenecast::access {
namespace {

using Json = nlohmann::json;

absl::Status ReadScenes(const Json& list, Grant& grant) {
  for (const Json& item : list) {
    const std::string pattern = item.is_string() ? item.get<std::string>() : "";
    if (wire::IsSceneName(pattern.ends_with('*') ? pattern.substr(0, pattern.size() - 1) + "_"
                                                 : pattern))
      grant.scenes.push_back(pattern);
  }
  if (list.is_array() && !list.empty() && grant.scenes.size() == list.size())
    return absl::OkStatus();
  return absl::InvalidArgumentError(
      "scenes must be a list of one or more names, each of which may end in *");
}

absl::Status ReadRole(const Json& rights, Grant& grant) {
  const std::map<std::string, Role> roles = {{"pixels", Role::kPixels},
                                             {"viewer", Role::kViewer},
                                             {"editor", Role::kEditor},
                                             {"admin", Role::kAdmin}};
  ASSIGN_OR_RETURN(const std::string role, TextOf(rights, "role"));
  if (!roles.contains(role))
    return absl::InvalidArgumentError("role must be pixels, viewer, editor or admin");
  grant.role = roles.at(role);
  return absl::OkStatus();
}

absl::Status ReadSubtree(const Json& rights, Grant& grant) {
  ASSIGN_OR_RETURN(grant.subtree, TextOf(rights, "subtree"));
  ASSIGN_OR_RETURN(const std::string reads, TextOf(rights, "reads"));
  if (!reads.empty() && reads != "scene" && reads != "subtree")
    return absl::InvalidArgumentError("reads must be scene or subtree");
  grant.reads_only_subtree = reads == "subtree";
  if (grant.subtree.empty())
    return grant.reads_only_subtree ? absl::InvalidArgumentError("reads is subtree, so give one")
                                    : absl::OkStatus();
  if (grant.subtree.size() > 256 || grant.subtree.find('/') != std::string::npos)
    return absl::InvalidArgumentError("subtree must be the ID of one node, and not a path");
  if (grant.role == Role::kEditor) {
    grant.role = Role::kContributor;
  } else if (grant.role != Role::kViewer || !grant.reads_only_subtree) {
    return absl::InvalidArgumentError(
        R"(only an editor has a subtree, or a viewer with "reads": "subtree")");
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> FlagOf(const Json& rights, const char* key, bool by_default) {
  const Json value = rights.value(key, Json(by_default));
  if (value.is_boolean()) return value.get<bool>();
  return absl::InvalidArgumentError(fmt::format("{} must be true or false", key));
}

}  // namespace

absl::StatusOr<std::string> TextOf(const Json& object, const char* key) {
  if (!object.contains(key)) return "";
  if (object[key].is_string() && !object[key].get<std::string>().empty())
    return object[key].get<std::string>();
  return absl::InvalidArgumentError(fmt::format("{} must be text, and not empty", key));
}

absl::StatusOr<Grant> ReadGrant(const std::string& name, const Json& rights, const Limits& limits) {
  if (!rights.is_object()) return absl::InvalidArgumentError("the rights must be a JSON object");
  Grant grant{.name = name, .limits = limits};
  std::set<std::string> known = {"role", "scenes", "subtree", "reads", "history", "shaders"};
  for (const LimitInfo& limit : AllLimits()) {
    if (!std::string_view(limit.name).starts_with("max_client_") || !rights.contains(limit.name))
      continue;
    known.insert(limit.name);
    const Json& value = rights[limit.name];
    if (!value.is_number_unsigned() || value.get<uint64_t>() > limit.ceiling)
      return absl::InvalidArgumentError(
          fmt::format("{} must be a whole number up to {}", limit.name, limit.ceiling));
    grant.limits.*limit.field = value.get<uint64_t>();
  }
  for (const auto& item : rights.items()) {
    // A misspelt limit must not grant more than was meant. The key could be a misplaced token.
    if (!known.contains(item.key()))
      return absl::InvalidArgumentError(
          "it has a key other than those that say whose it is, role, scenes, subtree, reads, "
          "history, shaders and the max_client_ limits");
  }
  if (name.empty() || name.size() > 256)
    return absl::InvalidArgumentError("name must be 1 to 256 bytes");
  RETURN_IF_ERROR(ReadRole(rights, grant));
  RETURN_IF_ERROR(ReadSubtree(rights, grant));
  ASSIGN_OR_RETURN(grant.shaders, FlagOf(rights, "shaders", grant.role == Role::kAdmin));
  ASSIGN_OR_RETURN(grant.history, FlagOf(rights, "history", grant.role >= Role::kContributor));
  if (grant.history && grant.role == Role::kPixels)
    return absl::InvalidArgumentError("history needs at least the viewer role");
  if (rights.contains("scenes")) RETURN_IF_ERROR(ReadScenes(rights["scenes"], grant));
  return grant;
}

absl::StatusOr<Grant> GrantOfRole(const std::string& name, const std::string& role,
                                  const Limits& limits) {
  return ReadGrant(name, {{"role", role}}, limits);
}

}  // namespace scenecast::access
