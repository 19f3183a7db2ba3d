// RemoteScene's uploads, and Apply, which is an upload and a commit.

#include <scenecast/remote_scene.h>

#include "client-sdk/src/connection.h"
#include "client-sdk/src/files.h"
#include "client-sdk/src/local_asset.h"
#include "client-sdk/src/scene_file/changes.h"
#include "client-sdk/src/scene_file/contents.h"
#include "wire/protocol/conventions.h"
#include "wire/protocol/digest.h"
#include "wire/status/errors.h"

namespace scenecast {
namespace {

constexpr uint64_t kSlowestBytesPerMillisecond = 100;

absl::StatusOr<v1::FindMissingAssetsResponse> FindMissing(const Connection& connection,
                                                          const LocalFiles& files,
                                                          const std::string& upload_id = "") {
  v1::FindMissingAssetsRequest request;
  request.set_upload_id(upload_id);
  request.set_scene(connection.scene());
  for (const auto& entry : files) request.add_sha256(entry.first);
  return connection.transport()->Call(&Stub::FindMissingAssets, connection.scene(), request);
}

// It passes all the bytes on, in pieces, each time that it is called.
using Produce = std::function<absl::Status(const TakeBytes&)>;

absl::Status SendFrom(const Connection& connection, const v1::UploadHeader& header,
                      const Produce& produce) {
  const Transport& transport = *connection.transport();
  const auto context = transport.NewContext(
      connection.scene(),
      transport.DeadlineAfter() +
          std::chrono::milliseconds(header.size() / kSlowestBytesPerMillisecond));
  v1::UploadAssetResponse response;
  const auto writer = transport.upload_stub().UploadAsset(context.get(), &response);
  v1::UploadAssetRequest message;
  *message.mutable_header() = header;
  uint64_t to_skip = header.offset();
  bool open = writer->Write(message);
  const absl::Status produced = produce([&](std::string_view bytes) {
    const size_t skipped = std::min<uint64_t>(to_skip, bytes.size());
    to_skip -= skipped;
    for (size_t offset = skipped; open && offset < bytes.size(); offset += wire::kChunkBytes) {
      message.mutable_data()->assign(bytes.substr(offset, wire::kChunkBytes));
      open = writer->Write(message);
    }
    return open ? absl::OkStatus() : absl::CancelledError();
  });
  writer->WritesDone();
  const absl::Status answer = transport.StatusOf(writer->Finish(), *context);
  // If the server closed the stream, its answer says why.
  return open && !produced.ok() ? produced : answer;
}

absl::Status Send(const Connection& connection, const std::string& digest, uint64_t size,
                  const Produce& produce) {
  v1::UploadHeader header;
  header.set_scene(connection.scene());
  header.set_sha256(digest);
  header.set_size(size);
  header.set_upload_id(wire::RandomHex(16));
  Backoff backoff(connection.transport()->options().reconnect_for);
  bool again = false;
  const auto attempt = [&] {
    if (std::exchange(again, true)) {
      ASSIGN_OR_RETURN(const auto state,
                       FindMissing(connection, {{digest, {}}}, header.upload_id()));
      if (state.sha256().empty()) return absl::OkStatus();
      if (state.received() > header.offset()) backoff.Reset();
      header.set_offset(state.received());
    }
    return SendFrom(connection, header, produce);
  };
  return connection.transport()->Retry(Deadline::max(), attempt, &backoff);
}

absl::Status UploadFiles(const Connection& connection, const LocalFiles& files,
                         const Progress& progress) {
  if (files.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const v1::FindMissingAssetsResponse missing, FindMissing(connection, files));
  LocalFiles wanted;
  uint64_t total = 0;
  for (const std::string& digest : missing.sha256()) {
    if (const auto found = files.find(digest);
        found != files.end() && wanted.insert(*found).second) {
      total += found->second.size;
    }
  }
  uint64_t done = 0;
  for (const auto& entry : wanted) {
    const LocalFile& file = entry.second;
    const absl::Status sent = Send(connection, entry.first, file.size, [&](const TakeBytes& take) {
      uint64_t read = 0;
      return ReadInPieces(file.path, [&](std::string_view piece) {
        RETURN_IF_ERROR(take(piece));
        if (progress) progress(done + (read += piece.size()), total);
        return absl::OkStatus();
      });
    });
    RETURN_IF_ERROR(wire::InContext(file.path.string(), sent));
    done += file.size;
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Asset> RemoteScene::Upload(std::string_view bytes) const {
  const Asset asset{wire::DigestOf(bytes)};
  ASSIGN_OR_RETURN(const v1::FindMissingAssetsResponse missing,
                   FindMissing(*connection_, {{asset.sha256, {}}}));
  if (!missing.sha256().empty()) {
    RETURN_IF_ERROR(Send(*connection_, asset.sha256, bytes.size(),
                         [&](const TakeBytes& take) { return take(bytes); }));
  }
  return asset;
}

absl::StatusOr<Asset> RemoteScene::UploadPixels(uint32_t width, uint32_t height,
                                                std::span<const uint8_t> pixels) const {
  const size_t count = size_t{width} * height;
  if (count == 0 || pixels.empty() || pixels.size() % count != 0 || pixels.size() / count > 4) {
    return absl::InvalidArgumentError(fmt::format(
        "{} bytes are not {}x{} pixels of 1 to 4 bytes each", pixels.size(), width, height));
  }
  std::string file = fmt::format("P7\nWIDTH {}\nHEIGHT {}\nDEPTH {}\nMAXVAL 255\nENDHDR\n", width,
                                 height, pixels.size() / count);
  return Upload(file.append(pixels.begin(), pixels.end()));
}

absl::StatusOr<Asset> RemoteScene::UploadFile(const std::filesystem::path& path,
                                              const Progress& progress,
                                              const std::filesystem::path& root,
                                              const FileObserver& observer) const {
  LocalFiles files;
  ASSIGN_OR_RETURN(Asset asset, ScanAsset(path, root, files, observer));
  RETURN_IF_ERROR(UploadFiles(*connection_, files, progress));
  return asset;
}

absl::StatusOr<CommitResponse> RemoteScene::Apply(const SceneFile& file,
                                                  const ApplyOptions& options) const {
  if (options.replace && options.since)
    return absl::InvalidArgumentError("replace and since are both given; give only one");
  RETURN_IF_ERROR(UploadFiles(*connection_, file.contents().files, options.progress));
  const auto changes = [&](scene_file::Records records) {
    return scene_file::ChangesBetween(options.since->contents().message, file.contents().message,
                                      records);
  };
  v1::CommitRequest request;
  if (options.replace) request.add_operations()->mutable_clear_scene();
  if (options.since) {
    request = changes(scene_file::Records::kPatched);
  } else {
    file.contents().AddOperations(request);
  }
  absl::StatusOr<CommitResponse> answer = connection_->Commit(request);
  // Another client may have deleted a node or a material that the file has, or a model may have
  // gained a part whose node the file patches.
  if (options.since &&
      ((absl::IsNotFound(answer.status()) && wire::ToError(answer.status()).field() == "id") ||
       absl::IsAlreadyExists(answer.status()))) {
    request = changes(scene_file::Records::kWhole);
    answer = connection_->Commit(request);
  }
  if (!answer.ok()) return file.contents().Locate(answer.status(), request);
  return answer;
}

}  // namespace scenecast
