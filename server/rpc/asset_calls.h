// Asking about assets, uploading them and downloading them.
#pragma once

#include "scenecast/v1/upload.pb.h"
#include "server/rpc/caller.h"

namespace scenecast::rpc {

absl::StatusOr<v1::FindMissingAssetsResponse> FindMissingAssets(
    const Caller& caller, const scene::Scene& scene, const v1::FindMissingAssetsRequest& request);

absl::Status UploadAsset(const Caller& caller, scene::Scene& scene, const v1::UploadHeader& header,
                         const std::function<bool(v1::UploadAssetRequest&)>& read);

absl::Status DownloadAsset(const Caller& caller, const scene::Scene& scene,
                           const std::string& digest,
                           const std::function<bool(const v1::DownloadAssetResponse&)>& write);

}  // namespace scenecast::rpc
