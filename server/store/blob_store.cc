#include "server/store/blob_store.h"

#include "server/store/blob_backend.h"
#include "wire/status/errors.h"

namespace scenecast::store {
namespace {

// Charged for each blob, so that tiny ones cannot outgrow the budget with their bookkeeping.
constexpr uint64_t kOverheadBytes = 512;
constexpr size_t kLongestId = 256;

}  // namespace

absl::Status CheckDigest(const std::string& field, const std::string& text) {
  if (wire::IsDigest(text)) return absl::OkStatus();
  return wire::FieldError(
      v1::REASON_INVALID_VALUE, field,
      fmt::format("is {}; it must be 64 lower-case hexadecimal digits", wire::Quoted(text)));
}

absl::Status MissingAsset(const std::string& field, const std::string& digest) {
  return wire::FieldError(
      v1::REASON_ASSET_NOT_FOUND, field,
      fmt::format("is {}, which is not on the server; upload it first", digest));
}

absl::Status Upload::Write(uint64_t offset, std::string_view bytes) {
  const std::lock_guard lock(mutex_);
  RETURN_IF_ERROR(ended_);
  const uint64_t received = blob_.bytes.size();
  if (offset > received) {
    return wire::FieldError(
        v1::REASON_OUT_OF_RANGE, "offset",
        fmt::format("is {}; it must be at most the {} bytes received", offset, received));
  }
  if (bytes.size() > declared_size_ - offset) {
    return wire::Error(v1::REASON_DIGEST_MISMATCH,
                       fmt::format("the upload runs past its declared {} bytes", declared_size_));
  }
  bytes.remove_prefix(std::min<uint64_t>(received - offset, bytes.size()));
  hasher_.Add(bytes);
  blob_.bytes.append(bytes);
  return absl::OkStatus();
}

uint64_t Upload::received() const {
  const std::lock_guard lock(mutex_);
  return blob_.bytes.size();
}

bool Upload::ended() const {
  const std::lock_guard lock(mutex_);
  return !ended_.ok();
}

std::shared_ptr<void> Upload::OnRevoked(MemoryBudget::Loan::Revoke end) {
  const std::lock_guard lock(mutex_);
  return {nullptr, [this, entry = streams_.insert(streams_.end(), std::move(end))](void*) {
            const std::lock_guard lock(mutex_);
            streams_.erase(entry);
          }};
}

void Upload::Revoke(const absl::Status& reason) {
  const std::lock_guard lock(mutex_);
  ended_.Update(reason);
  std::string().swap(blob_.bytes);
  for (const auto& end : streams_) end(reason);
}

BlobStore::BlobStore(const Limits& limits, MemoryBudget& memory, TimeSource now,
                     const BlobBackend* backend)
    : limits_(limits),
      memory_(memory),
      now_(std::move(now)),
      backend_(backend),
      last_kept_(now_()),
      entries_(limits.asset_retention_seconds, now_),
      uploads_(limits.upload_resume_seconds, now_) {
  if (backend_ == nullptr) return;
  for (const std::string& digest : backend_->Scan()) on_disk_[digest] = now_();
}

absl::StatusOr<std::shared_ptr<Upload>> BlobStore::Begin(const std::string& digest, uint64_t size,
                                                         const std::string& id) {
  RETURN_IF_ERROR(CheckDigest("sha256", digest));
  RETURN_IF_ERROR(CheckLimit(limits_, &Limits::max_asset_bytes, size, "bytes in the asset"));
  std::unique_lock lock(mutex_);
  std::shared_ptr<Upload> upload = uploads_.Find(id);
  if (id.size() > kLongestId ||
      (upload != nullptr && (upload->digest_ != digest || upload->declared_size_ != size))) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, "upload_id",
                            "is over 256 bytes, or is that of another asset's upload");
  }
  if (upload != nullptr && !upload->ended()) return upload;
  uploads_.Erase(id);
  // The budget may call Shed.
  lock.unlock();
  upload = std::make_shared<Upload>();

  upload->id_ = id;
  upload->digest_ = upload->blob_.digest = digest;
  upload->declared_size_ = size;
  upload->loan_.emplace(memory_, std::bind_front(&Upload::Revoke, upload.get()));
  RETURN_IF_ERROR(upload->loan_->Resize(size + kOverheadBytes));
  if (const std::lock_guard filling(upload->mutex_); upload->ended_.ok())
    upload->blob_.bytes.reserve(size);
  if (id.empty()) return upload;
  lock.lock();
  if (uploads_.Has(id)) {
    // Another stream has begun it meanwhile.
    lock.unlock();
    upload = nullptr;
    return Begin(digest, size, id);
  }
  uploads_.Add(id, upload);
  return upload;
}

uint64_t BlobStore::Received(const std::string& id) {
  const std::lock_guard lock(mutex_);
  const std::shared_ptr<Upload> upload = uploads_.Find(id);
  return upload == nullptr ? 0 : upload->received();
}

absl::Status BlobStore::Finish(Upload& upload) {
  std::shared_ptr<Blob> blob;
  {
    const std::scoped_lock lock(mutex_, upload.mutex_);
    RETURN_IF_ERROR(upload.ended_);
    upload.ended_ = absl::UnavailableError("another stream has ended the upload");
    blob = std::make_shared<Blob>(std::exchange(upload.blob_, {}));
    uploads_.Erase(upload.id_);
  }
  ASSIGN_OR_RETURN(blob->lease, upload.loan_->Keep());
  if (blob->bytes.size() != upload.declared_size_) {
    return wire::Error(v1::REASON_DIGEST_MISMATCH,
                       fmt::format("the upload ended after {} of its declared {} bytes",
                                   blob->bytes.size(), upload.declared_size_));
  }
  const std::string digest = upload.hasher_.Finish();
  if (digest != blob->digest) {
    return wire::FieldError(
        v1::REASON_DIGEST_MISMATCH, "sha256",
        fmt::format("is {}, but the bytes have the digest {}", blob->digest, digest));
  }
  std::unique_lock lock(mutex_);
  if (backend_ != nullptr) {
    // An old file of this name must not be collected just as it is replaced.
    const bool had_file = on_disk_.erase(digest) > 0 || entries_.Has(digest);
    if (had_file) on_disk_[digest] = Instant::max();
    lock.unlock();
    absl::Status written = backend_->Write(digest, blob->bytes);
    lock.lock();
    if (written.ok() || had_file) on_disk_[digest] = now_();
    if (!written.ok()) return written;
  }
  used_.erase(digest);
  entries_.Add(digest, std::move(blob));
  return absl::OkStatus();
}

absl::StatusOr<BlobRef> BlobStore::Find(const std::string& digest) {
  std::unique_lock lock(mutex_);
  if (BlobRef found = entries_.Find(digest)) return found;
  if (const auto known = on_disk_.find(digest); known != on_disk_.end()) {
    known->second = std::max(known->second, now_());
  } else if (backend_ == nullptr || !backend_->shared()) {
    return nullptr;
  }
  lock.unlock();
  ASSIGN_OR_RETURN(std::optional<std::string> bytes, backend_->Read(digest));
  if (!bytes) return nullptr;
  Blob blob{digest, *std::move(bytes)};
  ASSIGN_OR_RETURN(blob.lease, memory_.Reserve(blob.bytes.size() + kOverheadBytes));
  lock.lock();
  entries_.Add(digest, std::make_shared<const Blob>(std::move(blob)));
  return entries_.Find(digest);
}

bool BlobStore::Has(const std::string& digest) const {
  const std::lock_guard lock(mutex_);
  return entries_.Has(digest) || on_disk_.contains(digest);
}

void BlobStore::Expect(const std::string& digest) {
  const std::lock_guard lock(mutex_);
  if (backend_ != nullptr && backend_->shared()) on_disk_.try_emplace(digest, now_());
}

// A commit may name any blob that is in memory, so the backend must not lose one of those.
void BlobStore::KeepInVault() {
  if (now_() < After(last_kept_, static_cast<double>(limits_.asset_retention_seconds) / 4)) return;
  std::vector<std::string> held;
  std::unique_lock lock(mutex_);
  entries_.ForEach([&](const std::string& digest, const Blob&) { held.push_back(digest); });
  lock.unlock();
  const absl::StatusOr<std::vector<std::string>> gone = backend_->Keep(held);
  if (!gone.ok()) return;
  for (const std::string& digest : *gone) {
    lock.lock();
    const BlobRef blob = entries_.Find(digest);
    lock.unlock();
    if (blob != nullptr && !backend_->Write(digest, blob->bytes).ok()) return;
  }
  last_kept_ = now_();
}

void BlobStore::Expire(bool files_too) {
  if (backend_ != nullptr) KeepInVault();
  const std::lock_guard lock(mutex_);
  entries_.Expire();
  uploads_.Expire();
  const Instant oldest = now_() - std::chrono::seconds(limits_.asset_retention_seconds);
  absl::erase_if(on_disk_, [&](const auto& file) {
    const bool unwanted = files_too && file.second < oldest && !entries_.Has(file.first) &&
                          !pins_.contains(file.first);
    if (unwanted) backend_->Remove(file.first);
    return unwanted;
  });
  absl::erase_if(used_, [&](const std::string& digest) {
    return !entries_.Has(digest) && !on_disk_.contains(digest);
  });
}

void BlobStore::NoteUsed(const std::string& digest) {
  const std::lock_guard lock(mutex_);
  used_.insert(digest);
}

void BlobStore::NoteWanted(const std::string& digest) {
  const std::lock_guard lock(mutex_);
  used_.erase(digest);
}

std::shared_ptr<void> BlobStore::Pin(const std::string& digest) {
  const std::lock_guard lock(mutex_);
  ++pins_[digest];
  return {nullptr, [this, digest](void*) {
            const std::lock_guard lock(mutex_);
            if (--pins_[digest] == 0) pins_.erase(digest);
          }};
}

bool BlobStore::Shed() {
  const std::lock_guard lock(mutex_);
  const size_t before = entries_.size();
  for (const std::string& digest : entries_.UnheldByAge()) {
    if (backend_ != nullptr) {
      Instant& read = on_disk_[digest];
      read = std::max(read, now_());
      entries_.Erase(digest);
    } else if (used_.contains(digest)) {
      entries_.Erase(digest);
      break;
    }
  }
  return entries_.size() < before;
}

void BlobStore::DeleteReplaced() {
  Shed();
  const std::lock_guard lock(mutex_);
  absl::erase_if(on_disk_, [&](const auto& file) {
    const bool replaced = used_.contains(file.first) && !entries_.Has(file.first) &&
                          !pins_.contains(file.first) && file.second != Instant::max();
    if (replaced) backend_->Remove(file.first);
    return replaced;
  });
}

size_t BlobStore::size() const {
  const std::lock_guard lock(mutex_);
  return entries_.size();
}

}  // namespace scenecast::store
