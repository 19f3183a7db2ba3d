#include "server/batch/sensors/object_ids.h"

namespace scenecast::batch {
namespace {

constexpr uint32_t kHighestId = INT32_MAX;

struct ObjectName {
  std::string_view node;
  std::string_view part;
  std::optional<uint32_t> instance;

  // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the 0 that the compiler compares with.
  auto operator<=>(const ObjectName&) const = default;
};

struct Coverage {
  const scene::Replica::Node* node = nullptr;
  glm::uvec2 low{UINT32_MAX};
  glm::uvec2 high{0};
  uint32_t pixels = 0;
  uint32_t id = 0;
};

// FNV-1a. Datasets keep these numbers, so this must never change. A node's instances count on from
// it, and so never meet one another.
uint32_t HashOf(const ObjectName& name) {
  uint64_t hash = 14'695'981'039'346'656'037U;
  for (const std::string_view text : {name.node, std::string_view("/"), name.part}) {
    for (const char c : text) hash = (hash ^ static_cast<uint8_t>(c)) * 1'099'511'628'211;
  }
  return (hash % kHighestId + (name.instance ? *name.instance + 1 : 0)) % kHighestId + 1;
}

// Of equal pixels in one row, but for zeros.
template <typename Visit>
void ForEachRun(std::span<const Slot> pixels, size_t width, const Visit& visit) {
  for (size_t row = 0; row < pixels.size(); row += width) {
    for (size_t first = row, end = row; first < row + width; first = end) {
      while (end < row + width && pixels[end] == pixels[first]) ++end;
      if (pixels[first] != 0) visit(pixels[first], first, end - first);
    }
  }
}

void Describe(const ObjectName& name, const Coverage& coverage, v1::SeenObject& object) {
  object.set_id(coverage.id);
  object.set_node(std::string(name.node));
  object.set_part(std::string(name.part));
  if (name.instance) object.set_instance(*name.instance);
  object.set_category(scene::Replica::CategoryOf(*coverage.node, object.part()));
  object.set_pixels(coverage.pixels);
  v1::Area& box = *object.mutable_box();
  box.set_x(coverage.low.x);
  box.set_y(coverage.low.y);
  box.set_width(coverage.high.x - coverage.low.x);
  box.set_height(coverage.high.y - coverage.low.y);
}

}  // namespace

void WriteObjectIds(std::span<const Slot> pixels, size_t width, const Batcher& batcher,
                    const v1::Channels& channels, v1::ChannelData& data) {
  std::map<ObjectName, Coverage> objects;
  absl::flat_hash_map<Slot, Coverage*> by_slot;
  ForEachRun(pixels, width, [&](Slot pixel, size_t first, size_t length) {
    Coverage*& object = by_slot[pixel];
    if (object == nullptr) {
      const Batcher::Source source = batcher.SourceOf(pixel - 1);
      const bool apart = channels.part_ids() ||
                         scene::Replica::CategoryOf(*source.node, std::string(source.part)) !=
                             scene::Replica::CategoryOf(*source.node, "");
      object = &objects[{source.node->id, apart ? source.part : "",
                         channels.instance_ids() ? source.instance : std::nullopt}];
      object->node = source.node;
    }
    const glm::uvec2 start(first % width, first / width);
    object->low = glm::min(object->low, start);
    object->high = glm::max(object->high, start + glm::uvec2(length, 1));
    object->pixels += length;
  });

  absl::flat_hash_set<uint32_t> taken;
  for (auto& [name, coverage] : objects) {
    coverage.id = HashOf(name);
    while (!taken.insert(coverage.id).second) coverage.id = coverage.id % kHighestId + 1;
    Describe(name, coverage, *data.add_objects());
  }
  const std::span ids = ValuesIn<uint32_t>(*data.mutable_ids(), pixels.size());
  ForEachRun(pixels, width, [&](Slot pixel, size_t first, size_t length) {
    std::ranges::fill(ids.subspan(first, length), by_slot.at(pixel)->id);
  });
}

}  // namespace scenecast::batch
