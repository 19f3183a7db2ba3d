#include "server/physics/mesh.h"

#include <algorithm>
#include <set>

#include <LinearMath/btConvexHullComputer.h>
#include <LinearMath/btGrahamScan2dConvexHull.h>

#include "server/physics/bullet_types.h"

namespace scenecast::physics {
namespace {

constexpr size_t kMostHullPoints = 256;
// What Bullet's compact tree can number.
constexpr size_t kMostQuantizedTriangles = 1 << 21;

template <typename Measure>
glm::dvec3 Farthest(const std::vector<glm::vec3>& points, const Measure& measure) {
  return std::ranges::max(points, {},
                          [&](const glm::vec3& point) { return measure(glm::dvec3(point)); });
}

// It grows the largest tetrahedron that it easily can.
bool HasVolume(const std::vector<glm::vec3>& points) {
  if (points.size() < 4) return false;
  const glm::dvec3 a = points[0];
  const glm::dvec3 edge =
      Farthest(points, [&](const glm::dvec3& p) { return glm::length(p - a); }) - a;
  const auto across = [&](const glm::dvec3& p) { return glm::cross(edge, p - a); };
  const glm::dvec3 normal =
      across(Farthest(points, [&](const glm::dvec3& p) { return glm::length(across(p)); }));
  const auto height = [&](const glm::dvec3& p) { return std::abs(glm::dot(normal, p - a)); };
  return height(Farthest(points, height)) > 1e-5 * glm::length(normal) * glm::length(edge);
}

// The outermost in directions that are spread evenly over a sphere, as if their bounds were a cube.
std::vector<glm::vec3> Outermost(const std::vector<glm::vec3>& points,
                                 const glm::dvec3& half_extent) {
  std::vector<glm::vec3> kept;
  for (size_t i = 0; i < kMostHullPoints; ++i) {
    const double y = 1 - 2 * static_cast<double>(i) / (kMostHullPoints - 1);
    const double angle = 2.399963 * static_cast<double>(i);
    const double radius = std::sqrt(1 - y * y);
    const glm::dvec3 way =
        glm::dvec3(radius * std::cos(angle), y, radius * std::sin(angle)) / half_extent;
    kept.emplace_back(Farthest(points, [&](const glm::dvec3& p) { return glm::dot(p, way); }));
  }
  return kept;
}

// Of the face that an edge goes counter-clockwise around.
glm::dvec4 PlaneOf(const btConvexHullComputer::Edge& first, const std::vector<glm::vec3>& points) {
  const glm::dvec3 corner = points[first.getSourceVertex()];
  glm::dvec3 normal(0);
  for (const auto* edge = first.getNextEdgeOfFace(); edge != &first;
       edge = edge->getNextEdgeOfFace())
    normal += glm::cross(glm::dvec3(points[edge->getSourceVertex()]) - corner,
                         glm::dvec3(points[edge->getTargetVertex()]) - corner);
  return {normal, -glm::dot(normal, corner)};
}

glm::dvec3 CentroidOf(const btConvexHullComputer& hull, const std::vector<glm::vec3>& points) {
  // Of the tetrahedra between the origin and the faces, each weighted by its signed volume.
  glm::dvec4 sum(0);
  for (int face = 0; face < hull.faces.size(); ++face) {
    const btConvexHullComputer::Edge& first = hull.edges[hull.faces[face]];
    const glm::dvec3 a = points[first.getSourceVertex()];
    for (const auto* edge = first.getNextEdgeOfFace(); edge != &first;
         edge = edge->getNextEdgeOfFace()) {
      const glm::dvec3 b = points[edge->getSourceVertex()];
      const glm::dvec3 c = points[edge->getTargetVertex()];
      sum += glm::dvec4((a + b + c) / 4.0, 1) * glm::dot(a, glm::cross(b, c));
    }
  }
  return sum.w > 0 ? glm::dvec3(sum) / sum.w : glm::dvec3(0);
}

std::vector<uint8_t> OutlineOf(const Mesh& hull, size_t face) {
  const btVector3 normal = ToBullet(glm::dvec3(hull.planes()[face]));
  if (normal.isZero()) return {};
  btAlignedObjectArray<GrahamVector3> level;
  for (size_t i = 0; i < hull.points().size(); ++i) {
    if (hull.IsOnFace(face, hull.points()[i]))
      level.push_back({ToBullet(glm::dvec3(hull.points()[i])), static_cast<int>(i)});
  }
  btAlignedObjectArray<GrahamVector3> around;
  GrahamScanConvexHull2D(level, around, normal.normalized());
  std::vector<uint8_t> outline(around.size());
  for (int i = 0; i < around.size(); ++i) outline[i] = static_cast<uint8_t>(around[i].m_orgIndex);
  return outline;
}

}  // namespace

Mesh::Mesh(std::vector<glm::vec3> points, std::shared_ptr<const void> source)
    : points_(std::move(points)), source_(std::move(source)) {
  glm::dvec3 low(HUGE_VAL);
  glm::dvec3 high(-HUGE_VAL);
  for (const glm::dvec3 point : points_) {
    low = glm::min(low, point);
    high = glm::max(high, point);
  }
  center_ = (low + high) / 2.0;
  half_extent_ = (high - low) / 2.0;
  for (glm::vec3& point : points_) point = glm::dvec3(point) - center_;
}

Mesh::~Mesh() = default;

bool Mesh::IsOnFace(size_t face, const glm::vec3& point) const {
  // The hull computer rounds to a ten-thousandth of the size along each axis.
  return std::abs(glm::dot(planes_[face], glm::dvec4(point, 1))) <=
         5e-4 * glm::dot(half_extent_, glm::abs(glm::dvec3(planes_[face])));
}

absl::StatusOr<std::shared_ptr<const Mesh>> Mesh::Hull(std::vector<glm::vec3> points,
                                                       std::shared_ptr<const void> source) {
  if (!HasVolume(points))
    return absl::InvalidArgumentError(
        "has no volume; it needs four points that do not lie in one plane");
  auto mesh = std::make_shared<Mesh>(std::move(points), std::move(source));
  if (mesh->points_.size() > kMostHullPoints)
    mesh->points_ = Outermost(mesh->points_, mesh->half_extent_);
  btConvexHullComputer hull;
  hull.compute(&mesh->points_[0].x, sizeof(glm::vec3), static_cast<int>(mesh->points_.size()), 0,
               0);
  // The computer rounds its own copies.
  std::vector<glm::vec3> corners;
  corners.reserve(hull.vertices.size());
  for (int i = 0; i < hull.vertices.size(); ++i)
    corners.push_back(mesh->points_[hull.original_vertex_index[i]]);
  mesh->points_ = std::move(corners);
  for (int i = 0; i < hull.edges.size(); ++i) {
    const glm::uvec2 ends(hull.edges[i].getSourceVertex(), hull.edges[i].getTargetVertex());
    if (ends.x < ends.y) mesh->indices_.insert(mesh->indices_.end(), {ends.x, ends.y});
  }
  mesh->centroid_ = CentroidOf(hull, mesh->points_);
  for (int i = 0; i < hull.faces.size(); ++i) {
    const glm::dvec4& plane =
        mesh->planes_.emplace_back(PlaneOf(hull.edges[hull.faces[i]], mesh->points_));
    if (const double area = glm::length(glm::dvec3(plane)); area > 0)
      mesh->inner_radius_ =
          std::min(mesh->inner_radius_, -glm::dot(plane, {mesh->centroid_, 1}) / area);
    mesh->outlines_.push_back(OutlineOf(*mesh, i));
  }
  // The plane of a sliver of a face can lie anywhere.
  const glm::dvec3& half = mesh->half_extent_;
  mesh->inner_radius_ = std::max(mesh->inner_radius_, 0.01 * std::min({half.x, half.y, half.z}));
  return mesh;
}

absl::StatusOr<std::shared_ptr<const Mesh>> Mesh::Shell(std::vector<glm::vec3> points,
                                                        std::vector<uint32_t> indices,
                                                        std::shared_ptr<const void> source) {
  auto mesh = std::make_shared<Mesh>(std::move(points), std::move(source));
  // Bullet divides by a triangle's area.
  for (size_t i = 0; i + 2 < indices.size(); i += 3) {
    const auto corner = [&](size_t k) { return glm::dvec3(mesh->points_[indices[i + k]]); };
    if (glm::length(glm::cross(corner(1) - corner(0), corner(2) - corner(0))) > 1e-12)
      mesh->indices_.insert(mesh->indices_.end(), {indices[i], indices[i + 1], indices[i + 2]});
  }
  if (mesh->indices_.empty()) return absl::InvalidArgumentError("has no triangle with an area");
  btIndexedMesh lists;
  lists.m_numTriangles = static_cast<int>(mesh->indices_.size() / 3);
  lists.m_triangleIndexBase = reinterpret_cast<const unsigned char*>(mesh->indices_.data());
  lists.m_triangleIndexStride = 3 * sizeof(uint32_t);
  lists.m_numVertices = static_cast<int>(mesh->points_.size());
  lists.m_vertexBase = reinterpret_cast<const unsigned char*>(mesh->points_.data());
  lists.m_vertexStride = sizeof(glm::vec3);
  lists.m_vertexType = PHY_FLOAT;
  mesh->triangles_ = std::make_unique<btTriangleIndexVertexArray>();
  mesh->triangles_->addIndexedMesh(lists);
  mesh->tree_ = std::make_unique<btBvhTriangleMeshShape>(
      mesh->triangles_.get(), mesh->indices_.size() / 3 < kMostQuantizedTriangles);
  return mesh;
}

}  // namespace scenecast::physics
