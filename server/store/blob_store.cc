#include "server/store/blob_store.h"

#include "wire/errors.h"

namespace scenecast::store {
namespace {

// Charged for each blob, so that tiny ones cannot outgrow the budget with their bookkeeping.
constexpr uint64_t kOverheadBytes = 512;

}  // namespace

absl::Status CheckDigest(const std::string& field, const std::string& text) {
  if (wire::IsDigest(text)) return absl::OkStatus();
  return wire::FieldError(
      v1::REASON_INVALID_VALUE, field,
      fmt::format("is {}; it must be 64 lower-case hexadecimal digits", wire::Quoted(text)));
}

absl::Status Upload::Append(std::string_view bytes) {
  if (bytes.size() > declared_size_ - blob_.bytes.size()) {
    return wire::Error(v1::REASON_DIGEST_MISMATCH,
                       fmt::format("the upload runs past its declared {} bytes", declared_size_));
  }
  hasher_.Add(bytes);
  blob_.bytes.append(bytes);
  return absl::OkStatus();
}

absl::StatusOr<Upload> BlobStore::Begin(const std::string& digest, uint64_t size) {
  RETURN_IF_ERROR(CheckDigest("sha256", digest));
  RETURN_IF_ERROR(CheckLimit(limits_, &Limits::max_asset_bytes, size, "bytes in the asset"));
  Upload upload;
  ASSIGN_OR_RETURN(upload.blob_.lease, memory_.Reserve(size + kOverheadBytes));
  upload.blob_.digest = digest;
  upload.blob_.bytes.reserve(size);
  upload.declared_size_ = size;
  return upload;
}

absl::Status BlobStore::Finish(Upload upload) {
  if (upload.blob_.bytes.size() != upload.declared_size_) {
    return wire::Error(v1::REASON_DIGEST_MISMATCH,
                       fmt::format("the upload ended after {} of its declared {} bytes",
                                   upload.blob_.bytes.size(), upload.declared_size_));
  }
  const std::string digest = upload.hasher_.Finish();
  if (digest != upload.blob_.digest) {
    return wire::FieldError(
        v1::REASON_DIGEST_MISMATCH, "sha256",
        fmt::format("is {}, but the bytes have the digest {}", upload.blob_.digest, digest));
  }
  const std::lock_guard lock(mutex_);
  entries_.Add(digest, std::make_shared<const Blob>(std::move(upload.blob_)));
  return absl::OkStatus();
}

BlobRef BlobStore::Find(const std::string& digest) {
  const std::lock_guard lock(mutex_);
  return entries_.Find(digest);
}

void BlobStore::Expire() {
  const std::lock_guard lock(mutex_);
  entries_.Expire();
}

size_t BlobStore::size() const {
  const std::lock_guard lock(mutex_);
  return entries_.size();
}

}  // namespace scenecast::store
