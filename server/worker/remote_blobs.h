// A worker's way to the server's uploads.
#pragma once

#include "server/ipc/channel.h"
#include "server/ipc/worker.pb.h"
#include "server/store/blob_backend.h"

namespace scenecast::worker {

// It only reads, and only one thread does.
class RemoteBlobs final : public store::BlobBackend {
 public:
  explicit RemoteBlobs(ipc::Channel& channel) : channel_(channel) {}

  absl::StatusOr<std::optional<std::string>> Read(const std::string& digest) const override {
    ipc::Blob blob;
    blob.set_digest(digest);
    if (channel_.Write(blob) && channel_.Read(blob)) {
      if (!blob.has_size()) return std::nullopt;
      if (std::string bytes(blob.size(), '\0');
          channel_.ReadBytes(std::as_writable_bytes(std::span(bytes))))
        return bytes;
    }
    return absl::UnavailableError("the server has gone");
  }

  bool shared() const override { return true; }
  std::vector<std::string> Scan() const override { return {}; }
  absl::Status Write(const std::string& /*digest*/, std::string_view /*bytes*/) const override {
    return absl::UnimplementedError("a worker uploads nothing");
  }
  absl::StatusOr<std::vector<std::string>> Keep(
      const std::vector<std::string>& /*digests*/) const override {
    return std::vector<std::string>();
  }
  void Remove(const std::string& /*digest*/) const override {}

 private:
  ipc::Channel& channel_;
};

}  // namespace scenecast::worker
