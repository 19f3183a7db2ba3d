#include "server/render/channel_reader.h"

#include "server/batch/sensors/object_ids.h"
#include "server/render/optical_flow.h"

namespace scenecast::render {

void ReadChannels(std::span<const PaneSurfaces> panes, const batch::Batcher& batcher,
                  const v1::Channels& channels, const FlowOrigin* earlier, Picture& picture) {
  const image::Size size = picture.color.size;
  const auto count_if = [&](bool wanted) { return wanted ? size.pixels() : 0; };
  v1::ChannelData& data = picture.channels;
  const std::span depths =
      batch::ValuesIn<float>(*data.mutable_depth(), count_if(channels.depth()));
  const std::span normals =
      batch::ValuesIn<glm::vec3>(*data.mutable_normals(), count_if(channels.normals()));
  const std::span flows =
      batch::ValuesIn<glm::vec2>(*data.mutable_flow(), count_if(channels.flow()));
  std::vector<batch::Slot> slots(count_if(channels.ids()));
  if (channels.flow()) {
    if (earlier == nullptr || earlier->viewpoints.size() != panes.size())
      earlier = picture.flow_origin.get();
    *data.mutable_flow_from() = scene::ToProto(earlier->position);
  }

  for (size_t number = 0; number < panes.size(); ++number) {
    const auto& [pane, lens, image] = panes[number];
    std::optional<OpticalFlow> flow;
    if (channels.flow())
      flow.emplace(batcher, *earlier->items, earlier->viewpoints[number],
                   picture.viewpoints[number], lens, pane.size);
    float last = 0;
    batch::Slot slot = batch::kNoSlot;
    for (uint32_t y = 0; y < pane.size.height; ++y) {
      size_t to = size_t{pane.corner.y + y} * size.width + pane.corner.x;
      for (size_t x = 0, from = size_t{y} * pane.size.width; x < pane.size.width;
           ++x, ++from, ++to) {
        const glm::vec2& sample = image.samples[from];
        if (sample.y != last) slot = batcher.SlotOf(last = sample.y).value_or(batch::kNoSlot);
        const bool shows = slot != batch::kNoSlot;
        if (!depths.empty()) depths[to] = shows ? sample.x : 0;
        if (!slots.empty()) slots[to] = slot + 1;
        if (!normals.empty())
          normals[to] = shows ? NormalOfCode(image.with_normals[from].z) : glm::vec3(0);
        if (flow) flows[to] = flow->At({x, y}, slot, sample.x);
      }
    }
  }
  if (channels.ids()) batch::WriteObjectIds(slots, size.width, batcher, channels, data);
}

glm::vec3 NormalOfCode(float code) {
  const auto word = static_cast<uint32_t>(code);
  const glm::vec2 point = glm::vec2(word >> 12, word & 4095) / 2047.0F - 1.0F;
  const float z = 1 - std::abs(point.x) - std::abs(point.y);
  return glm::normalize(
      glm::vec3(point - std::max(-z, 0.0F) * (glm::step(0.0F, point) * 2.0F - 1.0F), z));
}

}  // namespace scenecast::render
