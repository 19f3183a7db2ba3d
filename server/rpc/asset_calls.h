// The handlers that ask about assets, upload them and download them.
#pragma once

#include "server/rpc/call.h"

namespace scenecast::rpc {

absl::Status FindMissingAssets(Call& call);
absl::Status UploadAsset(Call& call);
absl::Status DownloadAsset(Call& call);

}  // namespace scenecast::rpc
