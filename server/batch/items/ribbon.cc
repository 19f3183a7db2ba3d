#include "server/batch/items/ribbon.h"

namespace scenecast::batch {
namespace {

struct Knot {
  glm::dvec3 position;
  // From 0 at the head to 1 at the end of the trail's life.
  double age;
};

// The parts of the trail between its jumps, each from its oldest knot.
std::vector<std::vector<Knot>> StrandsOf(const scene::Trail& trail, const sim::TrailPath& path,
                                         const glm::dvec3& head, uint64_t tick) {
  std::vector<std::vector<Knot>> strands(1);
  const auto add = [&](Knot knot, bool jumped) {
    if (jumped) strands.emplace_back();
    std::vector<Knot>& strand = strands.back();
    if (!strand.empty() && strand.back().age > 1) {
      const Knot expired = strand.back();
      strand.clear();
      if (knot.age < 1) {
        strand.push_back({knot.position + (expired.position - knot.position) *
                                              ((1 - knot.age) / (expired.age - knot.age)),
                          1});
      }
    }
    strand.push_back(knot);
  };
  for (const sim::TrailPath::Point& point : path.points()) {
    add({point.position - head, static_cast<double>(tick - point.tick) / trail.ticks},
        point.jumped);
  }
  // An edit may have moved the node since the tick began.
  const double moved = glm::distance(path.points().back().position, head);
  if (moved > 0) add({glm::dvec3(0), 0}, moved > trail.jump_distance);
  return strands;
}

void AddStrand(const scene::Trail& trail, const std::vector<Knot>& strand, const glm::dvec3& eye,
               assets::Geometry& ribbon) {
  glm::dvec3 side(0);
  for (size_t i = 0; i < strand.size(); ++i) {
    const Knot& knot = strand[i];
    // The two ends of a stay share their neighbours, and so their direction.
    size_t before = i;
    size_t after = i;
    while (before > 0 && strand[before].position == knot.position) --before;
    while (after + 1 < strand.size() && strand[after].position == knot.position) ++after;
    if (strand[before].position == knot.position && strand[after].position == knot.position) return;
    const glm::dvec3 to_eye = eye - knot.position;
    glm::dvec3 across = glm::cross(to_eye, strand[after].position - strand[before].position);
    // Where the path turns straight back, or points at the camera, the last side must do.
    if (glm::length(across) > 0) {
      across = glm::normalize(across);
      side = glm::dot(across, side) < 0 ? -across : across;
    }
    const double half_width = glm::mix<double>(trail.width, trail.end_width, knot.age) / 2;
    const auto first = static_cast<uint32_t>(ribbon.positions.size());
    for (const float v : {0.0F, 1.0F}) {
      ribbon.positions.emplace_back(knot.position + side * (half_width * (1 - 2 * v)));
      ribbon.normals.emplace_back(to_eye);
      ribbon.uvs.emplace_back(knot.age, v);
      ribbon.colors.push_back(trail.color +
                              (trail.end_color - trail.color) * static_cast<float>(knot.age));
    }
    if (i == 0) continue;
    // Each stretch is wound to face the camera, as its normals do.
    const glm::dvec3 step = knot.position - strand[i - 1].position;
    const uint32_t top = glm::dot(glm::cross(step, side), to_eye) >= 0 ? 0 : 1;
    const uint32_t bottom = 1 - top;
    ribbon.indices.insert(ribbon.indices.end(),
                          {first - 2 + top, first - 2 + bottom, first + bottom, first - 2 + top,
                           first + bottom, first + top});
  }
}

}  // namespace

assets::GeometryRef MakeRibbon(const scene::Trail& trail, const sim::TrailPath& path,
                               const glm::dvec3& head, uint64_t tick, const glm::dvec3& eye) {
  assets::Geometry ribbon;
  for (const std::vector<Knot>& strand : StrandsOf(trail, path, head, tick))
    AddStrand(trail, strand, eye - head, ribbon);
  // It fails if it is empty, or beyond what floats hold.
  return assets::Finish(std::move(ribbon)).value_or(nullptr);
}

}  // namespace scenecast::batch
