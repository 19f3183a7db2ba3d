#include "server/overlay/panels.h"

#include "server/components/cameras/seat.h"
#include "server/components/review/note.h"

namespace scenecast::overlay {
namespace {

// In pixels.
constexpr float kLargestEm = 512;

template <typename Visit>
void ForEachShown(const scene::Replica& replica, uint32_t layer_mask, bool in_world,
                  const Visit& visit) {
  for (const auto& [id, node] : replica.fixtures()) {
    if (!node->visible || (node->layers & layer_mask) == 0) continue;
    for (const auto& component : node->record->components) {
      const auto* panel = dynamic_cast<const scene::Panel*>(component.get());
      if (panel != nullptr && panel->in_world == in_world) visit(*node, *panel);
    }
  }
}

// What lies on a cap is not.
bool IsCutAway(const glm::dvec3& point, const scene::Camera& lens) {
  return std::ranges::any_of(
      lens.sections, [&](const scene::Section& section) { return section.From(point).w > 1e-3; });
}

// Nothing if its target does not show.
std::optional<glm::dvec3> PlaceOf(const scene::Note& note, const scene::Replica& replica,
                                  const scene::Camera& lens) {
  if (note.orphaned) return std::nullopt;
  const scene::NodeOrPart target(note.target);
  const scene::Replica::Node* node = replica.Find(target.node);
  if (node == nullptr || !node->visible || (node->layers & lens.layer_mask) == 0)
    return std::nullopt;
  const scene::PosedPart part = replica.PartOf(*node, target.part.value_or(""));
  const glm::dvec3 place = scene::Replica::WorldFromPart(*node, part) * glm::dvec4(note.point, 1);
  const bool excluded = !part.shot.isolate.value_or(node->isolated) &&
                        replica.others() == scene::Replica::Others::kHidden;
  return part.visible && !excluded && !IsCutAway(place, lens) ? std::optional(place) : std::nullopt;
}

bool ShowsTo(const std::string& viewer, const scene::Replica::Node& node) {
  if (const auto* seat = node.record->Find<scene::Seat>()) return seat->viewer == viewer;
  return node.parent == nullptr || ShowsTo(viewer, *node.parent);
}

}  // namespace

std::vector<PlacedPanel> LabelsOf(const scene::Replica& replica, const scene::Viewpoint& viewpoint,
                                  image::Size size, float pixel_ratio, bool notes) {
  std::vector<PlacedPanel> labels;
  const scene::Camera& lens = viewpoint.lens;
  const auto add = [&](const scene::Replica::Node& node, const scene::Panel& panel,
                       const glm::dvec3& place) {
    const glm::dvec3 seen = glm::inverse(viewpoint.rotation) * (place - viewpoint.position);
    if (!(-seen.z >= lens.near && -seen.z <= lens.far)) return;
    const double pixels_a_metre = size.height / (2 * lens.HalfExtentAt(-seen.z, size).y);
    const glm::dvec2 point =
        glm::dvec2(size.width, size.height) / 2.0 + glm::dvec2(seen.x, -seen.y) * pixels_a_metre;
    // Sizes go in steps, so that a slow zoom finds its text set already.
    const double em = std::min<double>(
        kLargestEm, panel.height ? std::round(*panel.height * pixels_a_metre * 8) / 8
                                 : panel.text.size * pixel_ratio);
    if (em >= 1 && glm::length(point) < 1e5)
      labels.push_back({{node.record, &panel},
                        point,
                        static_cast<float>(em / panel.text.size),
                        node.opacity,
                        static_cast<float>(-seen.z)});
  };
  ForEachShown(replica, lens.layer_mask, true,
               [&](const scene::Replica::Node& node, const scene::Panel& panel) {
                 const bool excluded =
                     !node.isolated && replica.others() == scene::Replica::Others::kHidden;
                 if (!excluded && !IsCutAway(node.world_from_node[3], lens))
                   add(node, panel, node.world_from_node[3]);
               });
  for (const auto& [id, node] : replica.fixtures()) {
    const auto* note = notes && node->visible ? node->record->Find<scene::Note>() : nullptr;
    const std::optional<glm::dvec3> place =
        note != nullptr ? PlaceOf(*note, replica, lens) : std::nullopt;
    if (!place) continue;
    add(*node, note->pin, *place);
    add(*node, note->caption, *place);
  }
  std::ranges::stable_sort(labels, std::greater(), &PlacedPanel::depth);
  return labels;
}

std::vector<PlacedPanel> OverlaysOf(const scene::Replica& replica,
                                    const std::shared_ptr<const scene::Shot>& shot,
                                    uint32_t layer_mask, const std::string& viewer) {
  std::vector<PlacedPanel> overlays;
  const glm::vec2 size(shot->size.width, shot->size.height);
  const auto add = [&](const std::shared_ptr<const scene::Panel>& panel, float opacity,
                       const std::string& name) {
    const float scale = std::min(shot->pixel_ratio, kLargestEm / panel->text.size);
    overlays.push_back({panel, panel->anchor * size, scale, opacity, 0, name});
  };
  const auto sort_from = [&](ptrdiff_t first) {
    std::ranges::stable_sort(overlays.begin() + first, overlays.end(), {},
                             [](const PlacedPanel& placed) { return placed.panel->order; });
  };
  ForEachShown(replica, layer_mask, false,
               [&](const scene::Replica::Node& node, const scene::Panel& panel) {
                 if (ShowsTo(viewer, node)) add({node.record, &panel}, node.opacity, node.id);
               });
  sort_from(0);
  const ptrdiff_t of_scene = std::ssize(overlays);
  for (const auto& [name, panel] : shot->overlays) add({shot, &panel}, 1, name);
  sort_from(of_scene);
  return overlays;
}

}  // namespace scenecast::overlay
