#include "server/api/handlers/asset_calls.h"

#include <future>

#include <unistd.h>

#include "wire/files/formats.h"
#include "wire/files/gltf_container.h"
#include "wire/files/named_files.h"
#include "wire/protocol/conventions.h"
#include "wire/status/errors.h"

namespace scenecast::api {
namespace {

// Copying and hashing a large upload would otherwise take a core from frames. A thread cannot raise
// its priority again, so the job has one of its own.
absl::Status InBackground(const std::function<absl::Status()>& job) {
  return std::async(std::launch::async,
                    [&, &call = CurrentCall()] {
                      const CallScope scope(call);

                      [[maybe_unused]] const int niceness = nice(8);
                      return job();
                    })
      .get();
}

absl::StatusOr<v1::FindMissingAssetsResponse> FindMissing(
    const Caller& caller, const scene::Scene& scene, const v1::FindMissingAssetsRequest& request) {
  store::BlobStore& blobs = scene.services().assets.blobs();
  v1::FindMissingAssetsResponse response;
  for (const std::string& digest : request.sha256()) {
    RETURN_IF_ERROR(store::CheckDigest("sha256", digest));
    if (caller.MayUse(digest, scene)) blobs.NoteWanted(digest);
    // One whose file is damaged is missing too, so that it is uploaded again.
    if (!caller.MayUse(digest, scene) || blobs.Find(digest).value_or(nullptr) == nullptr)
      response.add_sha256(digest);
  }
  response.set_received(blobs.Received(request.upload_id()));
  return response;
}

absl::Status Upload(Call& call, const Caller& caller, scene::Scene& scene,
                    const v1::UploadHeader& header) {
  store::BlobStore& blobs = scene.services().assets.blobs();
  RETURN_IF_ERROR(CheckLimit(scene.services().limits, &Limits::max_asset_bytes, header.size(),
                             "bytes in the asset"));
  if (blobs.Received(header.upload_id()) == 0)
    RETURN_IF_ERROR(caller.quota->Upload(caller.grant->limits, header.size()));
  ASSIGN_OR_RETURN(const auto upload,
                   blobs.Begin(header.sha256(), header.size(), header.upload_id()));
  const std::shared_ptr<void> listening = upload->OnRevoked(call.Ender());
  uint64_t offset = header.offset();
  RETURN_IF_ERROR(upload->Write(offset, ""));
  const auto receive = [&] {
    for (v1::UploadAssetRequest message; call.Read(message); offset += message.data().size()) {
      if (message.has_header()) return MustStartWith("header");
      RETURN_IF_ERROR(upload->Write(offset, message.data()));
    }
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(header.size() > wire::kChunkBytes ? InBackground(receive) : receive());
  if (!header.upload_id().empty() && upload->received() < header.size()) {
    return wire::Error(
        v1::REASON_DIGEST_MISMATCH,
        fmt::format("the upload ended after {} of its declared {} bytes", offset, header.size()));
  }
  RETURN_IF_ERROR(blobs.Finish(*upload));
  return scene.NoteUpload(header.sha256());
}

absl::StatusOr<store::BlobRef> BlobOf(const Caller& caller, const scene::Scene& scene,
                                      const std::string& digest) {
  RETURN_IF_ERROR(store::CheckDigest("sha256", digest));
  if (!caller.MayUse(digest, scene)) return store::MissingAsset("sha256", digest);
  ASSIGN_OR_RETURN(const store::BlobRef blob, scene.services().assets.blobs().Find(digest));
  if (blob == nullptr) return store::MissingAsset("sha256", digest);
  return blob;
}

absl::StatusOr<v1::ListModelFilesResponse> FilesNamedBy(const v1::Asset& asset,
                                                        const Context& context) {
  MemoryBudget::Account memory(&context.backend.memory);
  const auto load = [&](const std::string& digest) -> absl::StatusOr<store::BlobRef> {
    // What is read from a text takes many times its room.
    constexpr uint64_t kGrowth = 8;
    RETURN_IF_ERROR(CheckCancelled());
    ASSIGN_OR_RETURN(store::BlobRef blob, BlobOf(context.caller, *context.scene, digest));
    using enum wire::ModelFormat;
    const wire::ModelFormat format = wire::ModelFormatOf(blob->bytes).value_or(kStl);
    if (format == kGltf || format == kCollada || format == kUrdf)
      RETURN_IF_ERROR(memory.Resize(
          kGrowth * wire::SplitGltf(blob->bytes).value_or(wire::GltfChunks()).json.size()));
    return blob;
  };
  ASSIGN_OR_RETURN(const store::BlobRef model, load(asset.sha256()));
  v1::ListModelFilesResponse response;
  store::BlobRef named;
  uint64_t listed_bytes = 0;
  const auto visit =
      [&](const wire::NamedFile& file) -> absl::StatusOr<std::optional<std::string_view>> {
    if (const auto found = asset.files().find(file.key); found != asset.files().end()) {
      if (!wire::NamesFiles(file)) return std::nullopt;
      ASSIGN_OR_RETURN(named, load(found->second));
      return named->bytes;
    }
    if (!wire::IsUtf8(file.key) || !wire::HasExtensionOfItsKind(file)) return std::nullopt;
    v1::ModelFile& listed = *response.add_files();
    listed.set_key(file.key);
    for (const std::string& path : wire::SearchPathsOf(file)) listed.add_paths(path);
    listed.set_required(file.required);
    listed.set_may_be_embedded(file.may_be_embedded);
    listed_bytes += listed.ByteSizeLong();
    RETURN_IF_ERROR(CheckLimit(context.backend.limits, &Limits::max_message_bytes, listed_bytes,
                               "bytes of names in the model"));
    return std::nullopt;
  };
  RETURN_IF_ERROR(wire::VisitNamedFiles(model->bytes, visit));
  return response;
}

absl::Status Download(Call& call, const Caller& caller, const scene::Scene& scene,
                      const std::string& digest) {
  ASSIGN_OR_RETURN(const store::BlobRef blob, BlobOf(caller, scene, digest));
  v1::DownloadAssetResponse piece;
  for (size_t offset = 0; offset < blob->bytes.size(); offset += wire::kChunkBytes) {
    piece.mutable_data()->assign(blob->bytes, offset, wire::kChunkBytes);
    if (!call.Write(piece)) break;
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status FindMissingAssets(Context& context, const v1::FindMissingAssetsRequest& request) {
  return context.call.Reply(FindMissing(context.caller, *context.scene, request));
}

absl::Status UploadAsset(Context& context, const v1::UploadAssetRequest& request) {
  RETURN_IF_ERROR(Upload(context.call, context.caller, *context.scene, request.header()));
  v1::UploadAssetResponse response;
  response.set_retention_seconds(context.backend.limits.asset_retention_seconds);
  return context.call.Reply(response);
}

absl::Status ListModelFiles(Context& context, const v1::ListModelFilesRequest& request) {
  return context.call.Reply(FilesNamedBy(request.asset(), context));
}

absl::Status DownloadAsset(Context& context, const v1::DownloadAssetRequest& request) {
  return Download(context.call, context.caller, *context.scene, request.sha256());
}

}  // namespace scenecast::api
