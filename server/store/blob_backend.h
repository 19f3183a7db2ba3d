// Where blobs outlast the server.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

namespace scenecast::store {

// Thread-safe. Every digest has passed CheckDigest.
class BlobBackend {
 public:
  virtual ~BlobBackend() = default;

  // Whether other servers use it too. It may then have blobs that Scan did not list, and it deletes
  // by itself those that no stored scene names and no server has read or kept of late.
  virtual bool shared() const = 0;

  // Call it once, before any write.
  virtual std::vector<std::string> Scan() const = 0;
  virtual absl::Status Write(const std::string& digest, std::string_view bytes) const = 0;
  // Nothing from a shared one that lacks it. DATA_DAMAGED unless the bytes have that digest.
  virtual absl::StatusOr<std::optional<std::string>> Read(const std::string& digest) const = 0;
  // This server needs these still. It returns those that are gone.
  virtual absl::StatusOr<std::vector<std::string>> Keep(
      const std::vector<std::string>& digests) const = 0;
  // This server no longer needs it.
  virtual void Remove(const std::string& digest) const = 0;
};

}  // namespace scenecast::store
