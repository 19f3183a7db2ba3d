#include "server/render/warm_up.h"

#include <google/protobuf/text_format.h>

#include "server/render/local_feed.h"
#include "wire/status/status_macros.h"

namespace scenecast::render {
namespace {

constexpr char kScene[] = R"pb(
  sequence: 1
  operations {
    create_material {
      id: "red"
      material {
        base_color { r: 1 }
        unlit: true
      }
    }
  }
  operations {
    create_node {
      id: "box"
      node {
        mesh {
          box {}
          material: "red"
        }
      }
    }
  }
)pb";

}  // namespace

absl::Status WarmUp(Renderer& renderer) {
  const Limits limits;
  MemoryBudget memory(limits);
  store::BlobStore blobs(limits, memory, SteadyNow);
  assets::AssetCache cache(limits, memory, blobs);
  const auto scene = std::make_shared<scene::Scene>("warm-up", 0, scene::Services{limits, cache});
  v1::CommitRequest request;
  google::protobuf::TextFormat::ParseFromString(kScene, &request);
  ASSIGN_OR_RETURN(*request.mutable_token(), scene->connections().Open(""));
  RETURN_IF_ERROR(scene->Commit(request).status());
  v1::Shot authored;
  authored.set_width(9);
  authored.set_height(9);
  ASSIGN_OR_RETURN(const auto shot,
                   scene::CompileShot(authored, &Limits::max_still_side, scene->services()));

  const auto picture = renderer.Render(std::make_shared<LocalFeed>(scene), shot);
  // The renderer must let go of the scene before its services go.
  RETURN_IF_ERROR(scene->Close(absl::CancelledError()));
  renderer.Trim();
  RETURN_IF_ERROR(picture.status());
  const std::vector<uint8_t>& pixels = (*picture)->color.rgba;
  const uint8_t* middle = &pixels[pixels.size() / 2 - 2];
  if (middle[0] > 250 && middle[1] < 5) return absl::OkStatus();
  return absl::UnavailableError(renderer.device().name + " opens, but draws a wrong picture");
}

}  // namespace scenecast::render
