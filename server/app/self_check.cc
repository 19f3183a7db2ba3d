#include "server/app/self_check.h"

#include <fmt/core.h>

#include "server/app/start_backend.h"
#include "server/encode/encoder_list.h"
#include "server/encode/video_encoder.h"
#include "server/render/filament/gl/driver_compiler.h"
#include "server/render/filament/gl/egl_context.h"
#include "server/stream/still.h"
#include "wire/status/status_macros.h"

namespace scenecast::app {
namespace {

constexpr image::Size kSize{640, 360};

absl::StatusOr<image::Bitmap> RenderBox(api::Backend& backend) {
  const auto scene =
      std::make_shared<scene::Scene>("check", 0, scene::Services{backend.limits, backend.assets});
  v1::CommitRequest commit;
  ASSIGN_OR_RETURN(*commit.mutable_token(), scene->connections().Open(""));
  commit.set_sequence(1);
  v1::NodePatch& box = *commit.add_operations()->mutable_upsert_node();
  box.set_id("box");
  box.mutable_node()->mutable_mesh()->mutable_box();
  RETURN_IF_ERROR(scene->Commit(commit).status());
  v1::RenderRequest request;
  request.mutable_shot()->set_width(kSize.width);
  request.mutable_shot()->set_height(kSize.height);
  request.set_codec(v1::CODEC_RAW);
  image::Bitmap color{kSize};
  const auto take = [&](const v1::RenderResponse& piece) {
    color.rgba.insert(color.rgba.end(), piece.color().begin(), piece.color().end());
    return true;
  };
  RETURN_IF_ERROR(stream::RenderStill(scene, request, *backend.pool, backend.still_memory,
                                      {[] { return false; }}, take));
  color.rgba.resize(4 * kSize.pixels());
  // The white box is in the middle, on a dark background.
  if (color.rgba[(kSize.pixels() + kSize.width) / 2 * 4] > color.rgba[0] + 32) return color;
  return absl::InternalError(backend.pool->abilities().device().name() +
                             " drew a blank picture; update its driver, or use --device software");
}

}  // namespace

absl::StatusOr<std::string> CheckMachine(ServerOptions options) {
  options.data_dir.clear();
  options.store.clear();
  ASSIGN_OR_RETURN(const std::unique_ptr<api::Backend> backend, StartBackend(options, nullptr));
  ASSIGN_OR_RETURN(const image::Bitmap picture, RenderBox(*backend));
  // The rest is tried in this process, where an error can tell more.
  const std::string number = std::to_string(backend->pool->abilities().device().number());
  ASSIGN_OR_RETURN(const auto context, render::EglContext::Open(number));
  const render::DeviceInfo& device = context->device();
  const auto encoders =
      encode::EncoderList::Probe(options.encoder, {device.render_node, device.cuda_device});
  if (encoders.NamesFor(v1::CODEC_H264).empty()) {
    return absl::UnavailableError(
        device.name +
        " renders, but no H.264 encoder opens, so views would get only JPEG, PNG or raw. Install a "
        "libavcodec that has x264, as Debian's does");
  }
  ASSIGN_OR_RETURN(const size_t materials, render::LinkAllMaterials(number));
  std::string report =
      fmt::format("device: {} ({})\n", device.name, device.gpu ? "a GPU" : "software");
  for (const encode::EncoderKind& kind : encoders.kinds()) {
    ASSIGN_OR_RETURN(const auto encoder,
                     encode::OpenVideoEncoder(kind, encoders.device(), {kind.codec, kSize}));
    ASSIGN_OR_RETURN(const encode::Packet packet, encoder->Encode({picture}, {.keyframe = true}));
    report += fmt::format("encoder: {}\nrendered {}x{}, and encoded it in {} bytes\n", kind.name,
                          kSize.width, kSize.height, packet.data.size());
  }
  return report + fmt::format("linked {} materials\n", materials);
}

}  // namespace scenecast::app
