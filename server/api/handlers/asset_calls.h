// The handlers that ask about assets, upload them and download them.
#pragma once

#include "scenecast/v1/service.pb.h"
#include "server/api/context.h"

namespace scenecast::api {

absl::Status FindMissingAssets(Context& context, const v1::FindMissingAssetsRequest& request);
absl::Status UploadAsset(Context& context, const v1::UploadAssetRequest& request);
absl::Status ListModelFiles(Context& context, const v1::ListModelFilesRequest& request);
absl::Status DownloadAsset(Context& context, const v1::DownloadAssetRequest& request);

}  // namespace scenecast::api
