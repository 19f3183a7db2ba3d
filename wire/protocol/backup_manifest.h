// The bytes of a backup's manifest: the message, and then its digest.
#pragma once

#include <optional>
#include <string>

#include "scenecast/v1/backup.pb.h"
#include "wire/protocol/digest.h"

namespace scenecast::wire {

inline std::string SerializeManifest(const v1::BackupManifest& manifest) {
  const std::string bytes = manifest.SerializeAsString();
  return bytes + DigestOf(bytes);
}

// Nothing if it is altered or cut short.
inline std::optional<v1::BackupManifest> ParseManifest(const std::string& bytes) {
  constexpr size_t kDigestBytes = 64;
  const std::string content = bytes.substr(0, bytes.size() - std::min(bytes.size(), kDigestBytes));
  v1::BackupManifest manifest;
  if (content + DigestOf(content) != bytes || !manifest.ParseFromString(content))
    return std::nullopt;
  return manifest;
}

}  // namespace scenecast::wire
