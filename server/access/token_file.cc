#include "server/access/token_file.h"

#include <set>

#include <nlohmann/json.hpp>
#include <openssl/crypto.h>

#include "server/access/grant_json.h"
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

// No token has a space, so none has the digest of a certificate's name.
std::string DigestOfCertificate(const std::string& name) {
  return wire::DigestOf("certificate " + name);
}

absl::StatusOr<std::string> DigestOf(const Json& entry) {
  ASSIGN_OR_RETURN(const std::string token, TextOf(entry, "token"));
  ASSIGN_OR_RETURN(const std::string digest, TextOf(entry, "sha256"));
  ASSIGN_OR_RETURN(const std::string certificate, TextOf(entry, "certificate"));
  if (entry.count("token") + entry.count("sha256") + entry.count("certificate") != 1)
    return Bad("it must have either token or sha256, or else certificate");
  if (!certificate.empty()) return DigestOfCertificate(certificate);
  if (wire::IsDigest(digest)) return digest;
  if (token.empty()) return Bad("sha256 must be 64 lower-case hexadecimal digits");
  if (token.size() >= kShortestToken && wire::IsAccessToken(token)) return wire::DigestOf(token);
  return Bad("token must be 16 to 6,000 ASCII characters, with no spaces");
}

absl::StatusOr<Entry> ReadEntry(const Json& entry, const Limits& limits) {
  if (!entry.is_object()) return Bad("it must be an object");
  Json rights = entry;
  for (const char* key : {"name", "token", "sha256", "certificate"}) rights.erase(key);
  ASSIGN_OR_RETURN(const std::string name, TextOf(entry, "name"));
  ASSIGN_OR_RETURN(Grant grant, ReadGrant(name, rights, limits));
  grant.by_certificate = entry.contains("certificate");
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
      entry = Bad("an earlier entry has the same token or certificate");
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

std::shared_ptr<const Grant> TokenFile::FindCertificate(
    const std::vector<std::string>& names) const {
  for (const std::string& name : names) {
    if (auto grant = Find(DigestOfCertificate(name))) return grant;
  }
  return nullptr;
}

}  // namespace scenecast::access
