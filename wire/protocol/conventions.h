// Names and numbers of the protocol that its messages do not carry.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace scenecast::wire {

inline constexpr char kDefaultAddress[] = "127.0.0.1:7421";
// Browsers are by default served at the gRPC port plus this.
inline constexpr int kWebPortOffset = 1000;

inline constexpr char kSceneHeader[] = "scenecast-scene";
inline constexpr char kReplicaHeader[] = "scenecast-replica";
// A proxy sets it on the calls that it has placed by their scene.
inline constexpr char kRoutedHeader[] = "scenecast-routed";
// Between the servers of a fleet.
inline constexpr char kFleetHeader[] = "scenecast-fleet";
// With that: the names in the certificate of the client whose call is forwarded, one on a line.
inline constexpr char kCertificateHeader[] = "scenecast-certificate-bin";
inline constexpr char kAuthorizationHeader[] = "authorization";
inline constexpr std::string_view kBearer = "Bearer ";
inline constexpr char kReasonTrailer[] = "scenecast-reason";
inline constexpr char kErrorTrailer[] = "scenecast-error-bin";

// The paths in a backup's folder that are not named by a digest.
inline constexpr char kBackupFormat[] = "format";
inline constexpr char kBackupManifest[] = "backup/manifest";

// Bulk data travels in pieces of this size, well inside gRPC's default limit of 4 MiB.
inline constexpr size_t kChunkBytes = 1 << 20;

// Both ends ping an idle connection this often. A server that allowed less would close it.
inline constexpr int kKeepaliveMilliseconds = 20'000;

inline bool IsSceneName(std::string_view name) {
  constexpr std::string_view kAllowed =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-";
  return !name.empty() && name.size() <= 128 &&
         name.find_first_not_of(kAllowed) == std::string_view::npos;
}

// Enough for a JWT with many claims, within the 8 KiB that gRPC allows all metadata.
inline constexpr size_t kLongestAccessToken = 6000;

inline bool IsAccessToken(std::string_view token) {
  return token.size() <= kLongestAccessToken &&
         std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; });
}

// Whether position `a` includes `b`. It serves the protocol's Position through a plain struct.
template <typename Position>
bool Includes(const Position& a, const Position& b) {
  return (b.epoch == 0 || a.epoch == b.epoch) && a.revision >= b.revision && a.tick >= b.tick;
}

}  // namespace scenecast::wire
