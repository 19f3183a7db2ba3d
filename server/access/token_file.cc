#include "server/access/token_file.h"

#include <map>
#include <set>

#include <nlohmann/json.hpp>
#include <openssl/crypto.h>

#include "server/store/disk.h"
#include "wire/protocol/conventions.h"
#include "wire/protocol/digest.h"
#include "wire/status/errors.h"

namespace scenecast::access {
namespace {

using Json = nlohmann::json;
using Entry = std::pair<std::string, std::shared_ptr<const Grant>>;

constexpr size_t kShortestToken = 16;

absl::Status Bad(const std::string& problem) { return absl::InvalidArgumentError(problem); }

absl::StatusOr<std::string> TextOf(const Json& entry, const char* key) {
  if (!entry.contains(key)) return "";
  if (entry[key].is_string() && !entry[key].get<std::string>().empty())
    return entry[key].get<std::string>();
  return Bad(fmt::format("{} must be text, and not empty", key));
}

absl::StatusOr<std::string> DigestOf(const Json& entry) {
  ASSIGN_OR_RETURN(const std::string token, TextOf(entry, "token"));
  ASSIGN_OR_RETURN(const std::string digest, TextOf(entry, "sha256"));
  if (token.empty() == digest.empty()) return Bad("it must have either token or sha256");
  if (wire::IsDigest(digest)) return digest;
  if (token.empty()) return Bad("sha256 must be 64 lower-case hexadecimal digits");
  if (token.size() >= kShortestToken && wire::IsAccessToken(token)) return wire::DigestOf(token);
  return Bad("token must be 16 to 1,024 ASCII characters, with no spaces");
}

absl::Status ReadScenes(const Json& list, Grant& grant) {
  for (const Json& item : list) {
    const std::string pattern = item.is_string() ? item.get<std::string>() : "";
    if (wire::IsSceneName(pattern.ends_with('*') ? pattern.substr(0, pattern.size() - 1) + "_"
                                                 : pattern))
      grant.scenes.push_back(pattern);
  }
  if (list.is_array() && !list.empty() && grant.scenes.size() == list.size())
    return absl::OkStatus();
  return Bad("scenes must be a list of one or more names, each of which may end in *");
}

absl::Status ReadRole(const Json& entry, Grant& grant) {
  const std::map<std::string, Role> roles = {{"pixels", Role::kPixels},
                                             {"viewer", Role::kViewer},
                                             {"editor", Role::kEditor},
                                             {"admin", Role::kAdmin}};
  ASSIGN_OR_RETURN(const std::string role, TextOf(entry, "role"));
  if (!roles.contains(role)) return Bad("role must be pixels, viewer, editor or admin");
  grant.role = roles.at(role);
  ASSIGN_OR_RETURN(grant.subtree, TextOf(entry, "subtree"));
  if (grant.subtree.empty()) return absl::OkStatus();
  if (grant.subtree.size() > 256 || grant.subtree.find('/') != std::string::npos)
    return Bad("subtree must be the ID of one node, and not a path");
  if (grant.role != Role::kEditor)
    return Bad("subtree limits what may be changed, so only an editor has one");
  grant.role = Role::kContributor;
  return absl::OkStatus();
}

absl::StatusOr<Entry> ReadEntry(const Json& entry, const Limits& limits) {
  if (!entry.is_object()) return Bad("it must be an object");
  Grant grant{.limits = limits};
  std::set<std::string> known = {"name", "token", "sha256", "role", "scenes", "subtree", "shaders"};
  for (const LimitInfo& limit : AllLimits()) {
    if (!std::string_view(limit.name).starts_with("max_client_") || !entry.contains(limit.name))
      continue;
    known.insert(limit.name);
    const Json& value = entry[limit.name];
    if (!value.is_number_unsigned() || value.get<uint64_t>() > limit.ceiling)
      return Bad(fmt::format("{} must be a whole number up to {}", limit.name, limit.ceiling));
    grant.limits.*limit.field = value.get<uint64_t>();
  }
  for (const auto& item : entry.items()) {
    // A misspelt limit must not grant more than was meant. The key could be a misplaced token.
    if (!known.contains(item.key()))
      return Bad(
          "it has a key other than name, token, sha256, role, scenes, subtree, shaders and the "
          "max_client_ limits");
  }
  ASSIGN_OR_RETURN(grant.name, TextOf(entry, "name"));
  if (grant.name.empty() || grant.name.size() > 256) return Bad("name must be 1 to 256 bytes");
  RETURN_IF_ERROR(ReadRole(entry, grant));
  const Json shaders = entry.value("shaders", Json(grant.role == Role::kAdmin));
  if (!shaders.is_boolean()) return Bad("shaders must be true or false");
  grant.shaders = shaders.get<bool>();
  if (entry.contains("scenes")) RETURN_IF_ERROR(ReadScenes(entry["scenes"], grant));
  ASSIGN_OR_RETURN(std::string digest, DigestOf(entry));
  return Entry(std::move(digest), std::make_shared<const Grant>(std::move(grant)));
}

absl::StatusOr<std::vector<Entry>> ReadEntries(const std::string& text, const Limits& limits) {
  Json list;
  std::set<std::string> keys;
  bool repeated = false;
  const auto note = [&](int, Json::parse_event_t event, const Json& item) {
    if (event == Json::parse_event_t::object_start) keys.clear();
    if (event == Json::parse_event_t::key && !keys.insert(item.get<std::string>()).second)
      repeated = true;
    return true;
  };
  try {
    list = Json::parse(text, note, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::parse_error& error) {
    // Its own message quotes the file.
    const std::string before = text.substr(0, error.byte);
    return Bad(fmt::format("line {} is not valid JSON", 1 + std::ranges::count(before, '\n')));
  } catch (const Json::exception&) {
    return Bad("it has a number that is too large");
  }
  if (!list.is_array()) return Bad("it must be a list of tokens");
  if (repeated) return Bad("an entry has the same key twice");
  std::vector<Entry> entries;
  std::set<std::string> digests;
  for (const Json& item : list) {
    absl::StatusOr<Entry> entry = ReadEntry(item, limits);
    if (entry.ok() && !digests.insert(entry->first).second)
      entry = Bad("an earlier entry has the same token");
    if (!entry.ok())
      return wire::InContext(fmt::format("entry {}", entries.size() + 1), entry.status());
    entries.push_back(*std::move(entry));
  }
  return entries;
}

}  // namespace

absl::StatusOr<bool> TokenFile::Reload() {
  const absl::StatusOr<std::string> text = store::ReadWhole(path_);
  const std::string digest = wire::DigestOf(text.ok() ? *text : text.status().ToString());
  const std::lock_guard lock(mutex_);
  if (std::exchange(seen_, digest) == digest) return false;
  RETURN_IF_ERROR(text.status());
  absl::StatusOr<std::vector<Entry>> entries = ReadEntries(*text, limits_);
  if (!entries.ok()) return wire::InContext(path_.string(), entries.status());
  grants_ = *std::move(entries);
  return true;
}

std::shared_ptr<const Grant> TokenFile::Find(const std::string& digest) const {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<const Grant> found;
  for (const auto& [known, grant] : grants_) {
    if (digest.size() == known.size() &&
        CRYPTO_memcmp(digest.data(), known.data(), known.size()) == 0)
      found = grant;
  }
  return found;
}

}  // namespace scenecast::access
