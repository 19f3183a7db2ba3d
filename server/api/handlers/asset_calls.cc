#include "server/api/handlers/asset_calls.h"

#include <future>

#include <unistd.h>

#include "wire/files/gltf_container.h"
#include "wire/files/named_files.h"
#include "wire/files/obj_text.h"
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

absl::StatusOr<std::vector<wire::NamedFile>> FilesNamedBy(const v1::Asset& asset,
                                                          const Context& context) {
  ASSIGN_OR_RETURN(const store::BlobRef model,
                   BlobOf(context.caller, *context.scene, asset.sha256()));
  // What is read from a text takes many times its room.
  constexpr uint64_t kGrowth = 8;
  MemoryBudget::Account memory(&context.backend.memory);
  if (!wire::IsObj(model->bytes)) {
    ASSIGN_OR_RETURN(const wire::GltfChunks chunks, wire::SplitGltf(model->bytes));
    RETURN_IF_ERROR(memory.Resize(kGrowth * chunks.json.size()));
    return wire::FilesNamedByGltf(model->bytes);
  }
  ASSIGN_OR_RETURN(const std::vector<wire::NamedFile> libraries,
                   wire::FilesNamedByObj("", model->bytes));
  std::vector<wire::NamedFile> files = libraries;
  for (const wire::NamedFile& library : libraries) {
    if (!asset.files().contains(library.key)) continue;
    RETURN_IF_ERROR(CheckCancelled());
    ASSIGN_OR_RETURN(const store::BlobRef text,
                     BlobOf(context.caller, *context.scene, asset.files().at(library.key)));
    RETURN_IF_ERROR(memory.Resize(memory.bytes() + kGrowth * text->bytes.size()));
    const auto textures = wire::FilesNamedByObj(library.key, text->bytes);
    RETURN_IF_ERROR(wire::InContext(library.key, textures.status()));
    files.insert(files.end(), textures->begin(), textures->end());
  }
  return files;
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
  ASSIGN_OR_RETURN(const std::vector<wire::NamedFile> files,
                   FilesNamedBy(request.asset(), context));
  v1::ListModelFilesResponse response;
  for (const wire::NamedFile& file : files) {
    if (request.asset().files().contains(file.key)) continue;
    if (!wire::IsUtf8(file.key))
      return wire::Error(v1::REASON_INVALID_ASSET,
                         file.place + ": the name of its file is not UTF-8");
    v1::ModelFile& listed = *response.add_files();
    listed.set_key(file.key);
    listed.set_path(file.path);
    listed.set_required(file.required);
  }
  return context.call.Reply(response);
}

absl::Status DownloadAsset(Context& context, const v1::DownloadAssetRequest& request) {
  return Download(context.call, context.caller, *context.scene, request.sha256());
}

}  // namespace scenecast::api
