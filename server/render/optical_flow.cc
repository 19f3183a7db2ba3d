#include "server/render/optical_flow.h"

namespace scenecast::render {
namespace {

// Between OpenGL's axes and OpenCV's.
constexpr glm::dvec3 kFlipAxes(1, -1, -1);

wire::LensModel LensModelOf(const scene::Camera& lens, image::Size size) {
  const glm::dvec2 pixels(size.width, size.height);
  if (lens.intrinsics) return lens.intrinsics->Resized(pixels);
  return {pixels, pixels / 2.0 / lens.HalfExtentAt(1, size), pixels / 2.0};
}

}  // namespace

OpticalFlow::OpticalFlow(const batch::Batcher& batcher, const batch::ItemPoses& earlier_items,
                         const scene::Viewpoint& earlier_camera, const scene::Viewpoint& camera,
                         const LensMap* lens, image::Size size)
    : batcher_(batcher),
      earlier_items_(earlier_items),
      earlier_camera_(earlier_camera),
      camera_(camera),
      lens_(lens),
      earlier_model_(LensModelOf(earlier_camera.lens, size)),
      model_(LensModelOf(camera.lens, size)),
      earlier_from_now_(glm::mat4_cast(glm::conjugate(earlier_camera.rotation)) *
                        glm::translate(glm::dmat4(1), camera.position - earlier_camera.position) *
                        glm::mat4_cast(camera.rotation)) {}

OpticalFlow::Motion OpticalFlow::MotionOf(batch::Slot slot) const {
  const batch::ItemStore& store = batcher_.store();
  const bool cap = store[slot].kind.cap;
  if (cap) slot = batcher_.UncutSlotOf(slot);
  const batch::ItemKind& kind = store[slot].kind;
  const batch::ItemPoses::Item* earlier = earlier_items_.Find(kind.rank);
  Motion motion{earlier_from_now_};
  // What is new moves only as the camera makes it.
  if (earlier == nullptr) return motion;
  glm::dmat4 then = glm::translate(glm::dmat4(1), -earlier_camera_.position) *
                    glm::dmat4(earlier->world_from_item);
  glm::dmat4 now = store.table().EyeFromItem(slot, camera_.position);
  if (store.table().FacesCamera(slot) || glm::determinant(now) == 0) {
    then = glm::translate(glm::dmat4(1), glm::dvec3(then[3]));
    now = glm::translate(glm::dmat4(1), glm::dvec3(now[3]));
  }
  motion.item_from_now = glm::inverse(now) * glm::mat4_cast(camera_.rotation);
  motion.earlier_from_now =
      glm::mat4_cast(glm::conjugate(earlier_camera_.rotation)) * then * motion.item_from_now;

  const assets::Geometry& geometry = **kind.geometry;
  motion.earlier_vertices = earlier_items_.VerticesOf(*earlier);
  if (cap || geometry.strokes() || motion.earlier_vertices.size() != geometry.positions.size())
    return motion;
  const std::vector<glm::vec3> vertices =
      batch::PositionsOf(geometry, kind.deformed, store.table(), slot);
  if (std::ranges::equal(vertices, motion.earlier_vertices)) return motion;
  motion.shape.emplace(vertices, geometry.indices);
  motion.indices = geometry.indices;
  motion.earlier_from_now *= glm::inverse(motion.item_from_now);
  return motion;
}

glm::dvec3 OpticalFlow::EarlierPoint(const Motion& motion, const glm::dvec3& point) const {
  if (!motion.shape) return motion.earlier_from_now * glm::dvec4(point, 1);
  const bool orthographic = camera_.lens.orthographic_height.has_value();
  const glm::dvec3 sight = orthographic ? glm::dvec3(0, 0, point.z) : point;
  const glm::vec3 way = motion.item_from_now * glm::dvec4(sight, 0);
  const glm::vec3 place = motion.item_from_now * glm::dvec4(point, 1);
  const double pixel = (orthographic ? 1 : glm::length(point)) / model_.focal_length.x;
  const glm::dvec3 up = glm::normalize(glm::cross(sight, std::abs(sight.x) > 10 * std::abs(sight.z)
                                                             ? glm::dvec3(0, 0, 1)
                                                             : glm::dvec3(1, 0, 0)));
  const glm::dvec3 right = glm::normalize(glm::cross(sight, up));
  // The pixel's ray finds the triangle. At an outline it may just miss, since the picture was
  // rounded or resampled, so later rays spiral out to half a pixel, and look deeper.
  constexpr int kRays = 24;
  for (int i = 0; i < kRays; ++i) {
    const float slack = i == 0 ? 2e-3F : 3e-2F;
    const glm::dvec3 aside =
        (right * std::cos(2.4 * i) + up * std::sin(2.4 * i)) * (pixel * i / (2 * kRays));
    const glm::vec3 start =
        place + glm::vec3(motion.item_from_now * glm::dvec4(aside, 0)) - slack * way;
    const auto hit =
        motion.shape->Cast({start, way, 0, 2 * slack}, [](const auto&) { return true; });
    if (!hit) continue;
    glm::vec3 earlier = place - (start + hit->distance * way);
    for (int k = 0; k < 3; ++k)
      earlier += hit->weights[k] * motion.earlier_vertices[motion.indices[3 * hit->triangle + k]];
    return motion.earlier_from_now * glm::dvec4(earlier, 1);
  }
  return glm::dvec3(NAN);
}

glm::vec2 OpticalFlow::At(glm::uvec2 pixel, batch::Slot slot, float depth) {
  const glm::dvec2 middle = glm::dvec2(pixel) + 0.5;
  glm::dvec3 way =
      glm::dvec3((middle - model_.principal_point) / model_.focal_length, 1) * kFlipAxes;
  if (lens_ != nullptr && model_.distorts())
    way = lens_->DirectionOf(size_t{pixel.y} * static_cast<size_t>(model_.size.x) + pixel.x);
  const bool orthographic = camera_.lens.orthographic_height.has_value();
  if (way == glm::dvec3(0) || (orthographic && slot == batch::kNoSlot)) return glm::vec2(0);
  glm::dvec3 earlier = earlier_from_now_ * glm::dvec4(way, 0);
  if (slot != batch::kNoSlot) {
    auto found = motions_.find(slot);
    if (found == motions_.end()) found = motions_.emplace(slot, MotionOf(slot)).first;
    earlier = EarlierPoint(
        found->second, orthographic ? glm::dvec3(way.x, way.y, -depth) : way * (depth / -way.z));
  }
  if (earlier_camera_.lens.orthographic_height) earlier.z = -1;
  return middle - earlier_model_.Project(earlier * kFlipAxes).value_or(glm::dvec2(NAN));
}

}  // namespace scenecast::render
