#include "server/rpc/backend.h"

#include "scenecast/v1/operation.pb.h"
#include "server/limits/heap_bytes.h"
#include "server/scene/field_rules.h"

namespace scenecast::rpc {

Backend::Backend(const Limits& limits, std::unique_ptr<stream::RenderThread> render_thread,
                 std::vector<std::string> h264_encoders)
    : limits(limits),
      memory(this->limits),
      still_memory(this->limits, &Limits::max_still_memory_bytes),
      blobs(this->limits, memory, SteadyNow),
      assets(this->limits, memory, blobs),
      scenes({this->limits, assets}),
      render_thread(std::move(render_thread)),
      views{*this->render_thread, std::move(h264_encoders)} {}

v1::ServerInfo Backend::Info() const {
  v1::ServerInfo info;
  info.set_version(SCENECAST_VERSION);
  info.set_device(render_thread->device().name);
  info.set_gpu(render_thread->device().gpu);
  if (!views.h264_encoders.empty()) info.add_codecs(v1::CODEC_H264);
  for (const v1::Codec codec : {v1::CODEC_JPEG, v1::CODEC_PNG, v1::CODEC_RAW})
    info.add_codecs(codec);
  for (const std::string& name : views.h264_encoders) info.add_h264_encoders(name);
  for (int i = 0; i < v1::Node::descriptor()->field_count(); ++i) {
    const auto* field = v1::Node::descriptor()->field(i);
    if (scene::RuleOf(field).component()) info.add_features("node." + field->name());
  }
  for (int i = 0; i < v1::Operation::descriptor()->field_count(); ++i) {
    info.add_features("operation." + v1::Operation::descriptor()->field(i)->name());
  }
  for (const auto& preset : scene::Presets()) info.add_features("effect." + preset.first);
  for (const LimitInfo& limit : AllLimits())
    (*info.mutable_limits())[limit.name] = limits.*limit.field;
  return info;
}

v1::Stats Backend::Stats() const {
  const render::RendererStats renderer = render_thread->stats();
  v1::Stats stats;
  stats.mutable_values()->insert({
      {"scenes", scenes.size()},
      {"assets", blobs.size()},
      {"asset_memory_bytes", memory.used()},
      {"open_views", views.open_views},
      {"frames_sent", views.frames_sent},
      {"frame_bytes_sent", views.bytes_sent},
      {"frames_rendered", renderer.frames},
      {"nodes_synced", renderer.nodes_synced},
      {"resident_scenes", renderer.resident_scenes},
      {"engine_objects", renderer.engine_objects},
      {"gpu_textures", renderer.textures},
      {"gpu_bytes_uploaded", renderer.uploaded_bytes},
      {"last_frame_draws", renderer.draws},
      {"last_frame_pieces", renderer.pieces_drawn},
      {"heap_bytes", HeapBytes()},
  });
  return stats;
}

void Backend::Sweep() {
  scenes.Expire();
  blobs.Expire();
  assets.Sweep();
  render_thread->Run([](render::Renderer& renderer) { renderer.Trim(); });
}

}  // namespace scenecast::rpc
