#include "server/components/physics/collider.h"
#include "server/overlay/marks.h"

namespace scenecast::overlay {
namespace {

using Kind = physics::Shape::Kind;
using Rgba = std::array<uint8_t, 4>;

// Past this many lines and pixels of them, the rest are left out.
constexpr int64_t kMostWork = 30'000'000;

Rgba ColorOf(const scene::Record& node, const scene::Replica& replica) {
  if (node.Find<scene::Collider>()->trigger) return {255, 255, 0, 255};
  const scene::Finder find = [&](const scene::Key& key) { return replica.RecordOf(key); };
  if (scene::IsDynamic(node) || !scene::CompoundAbove(find, node).empty()) return {0, 255, 0, 255};
  const auto* body = node.Find<scene::Body>();
  return body != nullptr && body->kinematic ? Rgba{255, 0, 255, 255} : Rgba{0, 160, 255, 255};
}

class LineDrawer {
 public:
  LineDrawer(const scene::Viewpoint& viewpoint, image::Bitmap& picture)
      : picture_(picture),
        camera_from_world_(physics::Frame{viewpoint.position, viewpoint.rotation}.Inverse()),
        clip_from_camera_(viewpoint.clip_from_camera(picture.size)) {}

  bool spent() const { return work_ <= 0; }

  void Draw(const physics::Shape& shape, const physics::Frame& world_from_shape,
            const Rgba& color) {
    const physics::Frame frame = camera_from_world_ * world_from_shape;
    clip_from_shape_ = clip_from_camera_ * sim::Pose{frame.position, frame.rotation}.matrix();
    color_ = color;
    if (shape.kind == Kind::kPlane) DrawGrid();
    if (shape.kind == Kind::kBox) DrawBox(shape.size);
    if (shape.kind == Kind::kSphere) DrawCapsule(shape.size.x, 0);
    if (shape.kind == Kind::kCapsule) DrawCapsule(shape.size.x, shape.size.y);
    if (shape.kind == Kind::kMesh) DrawMesh(*shape.mesh, shape.size);
  }

 private:
  void DrawGrid() {
    for (int i = -10; i <= 10; ++i) {
      Line({i, 0, -10}, {i, 0, 10});
      Line({-10, 0, i}, {10, 0, i});
    }
  }

  void DrawBox(const glm::dvec3& half) {
    const std::array<glm::dvec3, 8> corners = assets::Bounds{-half, half}.corners();
    for (int i = 0; i < 8; ++i) {
      for (const int axis : {1, 2, 4}) {
        if ((i & axis) == 0) Line(corners[i], corners[i | axis]);
      }
    }
  }

  void DrawCapsule(double radius, double half_length) {
    constexpr int kSteps = 32;
    const auto around = [&](int step) {
      return radius * glm::dvec2(std::cos(glm::two_pi<double>() * step / kSteps),
                                 std::sin(glm::two_pi<double>() * step / kSteps));
    };
    for (int i = 0; i < kSteps; ++i) {
      const glm::dvec2 a = around(i);
      const glm::dvec2 b = around(i + 1);
      const double end = i < kSteps / 2 ? half_length : -half_length;
      Line({a.x, a.y + end, 0}, {b.x, b.y + end, 0});
      Line({0, a.y + end, a.x}, {0, b.y + end, b.x});
      for (const double y : {-half_length, half_length}) Line({a.x, y, a.y}, {b.x, y, b.y});
      if (i % (kSteps / 4) == 0) Line({a.x, -half_length, a.y}, {a.x, half_length, a.y});
    }
  }

  void DrawMesh(const physics::Mesh& mesh, const glm::dvec3& scale) {
    const std::vector<uint32_t>& indices = mesh.indices();
    const auto point = [&](size_t i) { return glm::dvec3(mesh.points()[indices[i]]) * scale; };
    for (size_t i = 0; i < indices.size() && !spent(); i += mesh.convex() ? 2 : 1)
      Line(point(i), point(!mesh.convex() && i % 3 == 2 ? i - 2 : i + 1));
  }

  void Line(const glm::dvec3& from, const glm::dvec3& to) {
    work_ -= 10;
    glm::dvec4 a = clip_from_shape_ * glm::dvec4(from, 1);
    glm::dvec4 b = clip_from_shape_ * glm::dvec4(to, 1);
    for (int plane = 0; plane < 6; ++plane) {
      const auto inside = [&](const glm::dvec4& p) {
        return p.w + (plane % 2 == 0 ? p[plane / 2] : -p[plane / 2]);
      };
      if (inside(a) < inside(b)) std::swap(a, b);
      if (!(inside(a) > 0)) return;
      if (inside(b) < 0) b = glm::mix(a, b, inside(a) / (inside(a) - inside(b)));
    }
    const glm::dvec2 size(picture_.size.width, picture_.size.height);
    const auto pixel = [&](const glm::dvec4& p) {
      return glm::clamp((glm::dvec2(p.x, -p.y) / p.w + 1.0) / 2.0 * size, glm::dvec2(0),
                        size - 0.5);
    };
    const glm::dvec2 start = pixel(a);
    const glm::dvec2 way = pixel(b) - start;
    if (!std::isfinite(way.x + way.y)) return;
    const int steps = 1 + static_cast<int>(std::max(std::abs(way.x), std::abs(way.y)));
    work_ -= steps;
    for (int i = 0; i <= steps; ++i) {
      const glm::uvec2 at = start + way * (static_cast<double>(i) / steps);
      std::ranges::copy(color_, &picture_.rgba[4 * (size_t{at.y} * picture_.size.width + at.x)]);
    }
  }

  image::Bitmap& picture_;
  const physics::Frame camera_from_world_{};
  const glm::dmat4 clip_from_camera_{};
  glm::dmat4 clip_from_shape_{1};
  Rgba color_{};
  int64_t work_ = kMostWork;
};

}  // namespace

void DrawColliders(const scene::Replica& replica, const scene::Viewpoint& viewpoint,
                   assets::AssetCache& cache, image::Bitmap& picture) {
  std::vector<const scene::Replica::Node*> nodes = replica.AllNodes();
  std::erase_if(nodes, [](const scene::Replica::Node* node) {
    return node->record->Find<scene::Collider>() == nullptr;
  });
  // What moves lies on top.
  std::ranges::sort(nodes, {}, [](const scene::Replica::Node* node) {
    return std::pair(node->record->simulated != nullptr, std::string_view(node->id));
  });
  LineDrawer pen(viewpoint, picture);
  for (const scene::Replica::Node* node : nodes) {
    if (pen.spent()) return;
    const sim::Pose pose = sim::Pose::Nearest(glm::dmat4(node->world_from_node));
    if (const absl::StatusOr<scene::Solid> solid = scene::SolidOf(*node->record, pose.scale, cache);
        solid.ok())
      pen.Draw(solid->shape, physics::Frame{pose.position, pose.rotation} * solid->node_from_shape,
               ColorOf(*node->record, replica));
  }
}

}  // namespace scenecast::overlay
