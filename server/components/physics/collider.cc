#include "server/components/physics/collider.h"

#include <numeric>

#include <glm/gtc/matrix_transform.hpp>

#include "scenecast/v1/physics.pb.h"
#include "scenecast/v1/query.pb.h"
#include "server/components/animation/motion.h"
#include "server/components/animation/playback.h"
#include "server/components/drawables/drawable.h"
#include "server/components/node/placement.h"
#include "server/model/up_axis.h"
#include "server/model/values.h"

namespace scenecast::scene {
namespace {

using physics::Mesh;
using ShapeKind = physics::Shape::Kind;
using MeshOr = absl::StatusOr<std::shared_ptr<const Mesh>>;

// Whole widths. Bullet is unsound outside them.
constexpr double kThinnest = 1e-3;
constexpr double kWidest = 1e5;

// Of a Collider or a Volume. Nothing if it is none of these.
template <typename Message>
std::optional<physics::Shape> SimpleShapeOf(const Message& message) {
  if (message.has_box())
    return physics::Shape{ShapeKind::kBox, message.box().has_size()
                                               ? ToGlm(message.box().size()) / 2.0
                                               : glm::dvec3(0.5)};
  if (message.has_sphere())
    return physics::Shape{ShapeKind::kSphere, glm::dvec3(FIELD_OR(message.sphere(), radius, 0.5))};
  if (!message.has_capsule()) return std::nullopt;
  return physics::Shape{
      ShapeKind::kCapsule,
      {FIELD_OR(message.capsule(), radius, 0.5), FIELD_OR(message.capsule(), length, 1) / 2, 0}};
}

std::vector<glm::vec3> PointsOf(const google::protobuf::RepeatedField<float>& numbers) {
  std::vector<glm::vec3> points;
  for (int i = 0; i < numbers.size(); i += 3)
    points.emplace_back(numbers[i], numbers[i + 1], numbers[i + 2]);
  return points;
}

MeshOr Blamed(const char* field, const MeshOr& mesh) {
  return mesh.ok() ? mesh
                   : wire::FieldError(v1::REASON_INVALID_VALUE, field,
                                      std::string(mesh.status().message()));
}

MeshOr CompileShell(const v1::Shell& shell) {
  std::vector<glm::vec3> points = PointsOf(shell.positions());
  std::vector<uint32_t> indices(shell.indices().begin(), shell.indices().end());
  if (indices.empty()) {
    indices.resize(points.size());
    std::iota(indices.begin(), indices.end(), 0);
  }
  if (indices.size() % 3 != 0 || std::ranges::max(indices) >= points.size()) {
    return wire::FieldError(
        v1::REASON_OUT_OF_RANGE, "mesh.indices",
        fmt::format("must come in threes, and be below the number of vertices, {}", points.size()));
  }
  return Blamed("mesh", Mesh::Shell(std::move(points), std::move(indices)));
}

MeshOr Borrowed(const Drawable& drawable, bool hull, assets::AssetCache& cache) {
  const auto make = [&] {
    std::vector<glm::vec3> points;
    std::vector<uint32_t> indices;
    for (const assets::Primitive& primitive : drawable.model->primitives) {
      const assets::Geometry& geometry = *primitive.geometry;
      if (geometry.strokes() || !drawable.model->InScene(drawable.scene, primitive.part)) continue;
      for (size_t i = 0; !hull && i < geometry.indices.size(); ++i)
        indices.push_back(points.size() + geometry.indices[i]);
      for (const glm::vec3& point : geometry.positions)
        points.emplace_back(primitive.model_from_primitive * glm::dvec4(point, 1));
    }
    return hull ? Blamed("node.collider.convex", Mesh::Hull(std::move(points), drawable.model))
                : Blamed("node.collider.mesh",
                         Mesh::Shell(std::move(points), std::move(indices), drawable.model));
  };
  // The mesh holds the model, so no other can have its address.
  return cache.FindOrMake<Mesh>(
      fmt::format("collider {} {} {}", static_cast<const void*>(drawable.model.get()),
                  drawable.scene, hull),
      make);
}

absl::Status CheckSize(const char* field, const physics::Shape& shape) {
  if (shape.kind == ShapeKind::kPlane) return absl::OkStatus();
  const glm::dvec3 size = 2.0 * shape.HalfExtent();
  // A shell may be flat, but not by its scale.
  const glm::dvec3 least = shape.convex() ? size / kThinnest : glm::abs(shape.size) * 1e9;
  if (glm::all(glm::greaterThanEqual(least, glm::dvec3(0.999))) &&
      glm::all(glm::lessThanEqual(size, glm::dvec3(kWidest))))
    return absl::OkStatus();
  return wire::FieldError(
      v1::REASON_OUT_OF_RANGE, field,
      fmt::format("is {:.3g} by {:.3g} by {:.3g} metres in the world; each must be from {} to {}",
                  size.x, size.y, size.z, kThinnest, kWidest));
}

absl::Status CheckFieldsSuitType(const v1::Body& body, bool dynamic) {
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  v1::Body::GetReflection()->ListFields(body, &fields);
  for (const auto* field : fields) {
    const bool walking = field->number() >= v1::Body::kWalkFieldNumber &&
                         field->number() <= v1::Body::kMaxSlopeDegreesFieldNumber;
    if (walking && body.type() != v1::BODY_TYPE_CHARACTER)
      return wire::FieldError(v1::REASON_INVALID_VALUE, field->name(),
                              "is set; it is for a character");
    if (field->name() == "angular_velocity" && body.type() == v1::BODY_TYPE_CHARACTER)
      return wire::FieldError(v1::REASON_INVALID_VALUE, field->name(),
                              "is set; a character turns only when its rotation is written");
    if ((field->name() == "velocity" || field->name() == "angular_velocity") && !dynamic)
      return wire::FieldError(v1::REASON_INVALID_VALUE, field->name(),
                              "is set; a body that is not dynamic goes where edits put it");
  }
  return absl::OkStatus();
}

}  // namespace

void Collider::AddAmounts(const Record& record, Amounts& amounts) const {
  amounts.Add(kColliders, 1);
  if (shape.mesh != nullptr && !shape.mesh->convex())
    amounts.Add(kColliderTriangles, shape.mesh->indices().size() / 3);
  if (const Drawable* source = borrows == Borrows::kShell ? BodyOf(record) : nullptr)
    amounts.Add(kColliderTriangles, source->model->triangles);
}

absl::StatusOr<Collider> CompileCollider(const v1::Collider& message) {
  if (message.shape_case() == v1::Collider::SHAPE_NOT_SET)
    return wire::FieldError(v1::REASON_INVALID_VALUE, "shape",
                            "is missing; give one of plane, box, sphere, capsule, convex and mesh");
  Collider collider;
  collider.shape = SimpleShapeOf(message).value_or(
      physics::Shape{message.has_plane() ? ShapeKind::kPlane : ShapeKind::kMesh});
  if (!message.convex().points().empty()) {
    ASSIGN_OR_RETURN(collider.shape.mesh,
                     Blamed("convex", Mesh::Hull(PointsOf(message.convex().points()))));
  } else if (!message.mesh().positions().empty() || !message.mesh().indices().empty()) {
    ASSIGN_OR_RETURN(collider.shape.mesh, CompileShell(message.mesh()));
  } else if (collider.shape.kind == ShapeKind::kMesh) {
    collider.borrows = message.has_convex() ? Collider::Borrows::kHull : Collider::Borrows::kShell;
  }
  collider.placement.position = ToGlm(message.offset());
  if (message.has_rotation()) collider.placement.rotation = ToRotation(message.rotation());
  if (message.upright() == v1::UP_AXIS_Z && (message.has_plane() || message.has_capsule()))
    collider.placement.rotation *= UpAxis::Of(message.upright()).rotation();
  collider.friction = FIELD_OR(message, friction, 0.5);
  collider.bounciness = message.bounciness();
  collider.trigger = message.trigger();
  collider.layer_mask = FIELD_OR(message, layer_mask, UINT32_MAX);
  return collider;
}

absl::StatusOr<Body> CompileBody(const v1::Body& message) {
  Body body;
  body.kinematic = message.type() == v1::BODY_TYPE_KINEMATIC;
  const bool dynamic = !body.kinematic && message.type() != v1::BODY_TYPE_STATIC;
  RETURN_IF_ERROR(CheckFieldsSuitType(message, dynamic));
  body.compound = message.compound();
  if (body.compound && message.type() == v1::BODY_TYPE_CHARACTER)
    return wire::FieldError(v1::REASON_INVALID_VALUE, "compound",
                            "is set; a character has one collider");
  if (!dynamic) return body;
  physics::Dynamics& dynamics = body.dynamics.emplace();
  dynamics = {.mass = FIELD_OR(message, mass, 1),
              .damping = message.damping(),
              .angular_damping = FIELD_OR(message, angular_damping, 0.3),
              .freeze_rotation = message.freeze_rotation(),
              .can_sleep = FIELD_OR(message, can_sleep, true)};
  if (message.has_gravity()) dynamics.gravity = ToGlm(message.gravity());
  if (message.type() == v1::BODY_TYPE_CHARACTER) {
    dynamics.walking = {ToGlm(message.walk()), FIELD_OR(message, step_height, 0.3),
                        std::cos(glm::radians(FIELD_OR(message, max_slope_degrees, 45)))};
  }
  body.velocity = ToGlm(message.velocity());
  body.spin = glm::radians(ToGlm(message.angular_velocity()));
  body.grabbable = FIELD_OR(message, grabbable, !dynamics.walking);
  return body;
}

absl::StatusOr<physics::Shape> CompileVolume(const v1::Volume& volume) {
  const std::optional<physics::Shape> shape = SimpleShapeOf(volume);
  if (!shape)
    return wire::FieldError(v1::REASON_INVALID_VALUE, "volume.shape",
                            "is missing; give one of box, sphere and capsule");
  RETURN_IF_ERROR(CheckSize("volume", *shape));
  return *shape;
}

bool IsDynamic(const Record& node) {
  const auto* body = node.Find<Body>();
  return body != nullptr && body->dynamics;
}

bool IsSolid(const Record& node) { return node.Find<Collider>() != nullptr || IsDynamic(node); }

bool MovesInParent(const Record& node, const Record& parent) {
  return node.glide != nullptr || IsAnimated(node) ||
         (parent.playback != nullptr && node.core<Placement>().traits->parent_part);
}

std::string CompoundAbove(const Finder& find, const Record& node) {
  const auto* collider = node.Find<Collider>();
  if (collider == nullptr || collider->trigger || node.Find<Body>() != nullptr) return "";
  RecordRef above;
  for (const Record* below = &node; !below->core<Placement>().parent().empty();
       below = above.get()) {
    std::string id = below->core<Placement>().parent();
    RecordRef parent = find({Kind::kNode, id});
    if (MovesInParent(*below, *parent)) break;
    if (const auto* body = parent->Find<Body>()) return body->compound && body->dynamics ? id : "";
    above = std::move(parent);
  }
  return "";
}

void Body::AddAmounts(const Record& record, Amounts& amounts) const {
  amounts.Add(kDynamicBodies, dynamics ? 1 : 0);
  amounts.Add(kColliders, dynamics && record.Find<Collider>() == nullptr ? 1 : 0);
}

absl::Status Body::CheckNode(const Record& node) const {
  const auto* collider = node.Find<Collider>();
  if (collider == nullptr && !compound)
    return wire::FieldError(
        v1::REASON_MISSING_COMPONENT, "node.body",
        "is set, but the node has no collider; give it one, or set compound to use its children's");
  if (collider != nullptr && collider->trigger && compound)
    return wire::FieldError(v1::REASON_INVALID_VALUE, "node.body.compound",
                            "is set, but the node's collider is a trigger; give that to a child");
  if (const auto* motion = node.Find<Motion>();
      dynamics &&
      (node.Find<Spin>() != nullptr || (motion != nullptr && motion->tracks.contains(""))))
    return wire::FieldError(v1::REASON_INVALID_VALUE, "node.body",
                            "is dynamic, so a spin or tracks cannot move the node; give them to a "
                            "child, or make it kinematic");
  return absl::OkStatus();
}

absl::Status Collider::CheckNode(const Record& node) const {
  if (borrows != Borrows::kNothing && BodyOf(node) == nullptr)
    return wire::FieldError(v1::REASON_MISSING_COMPONENT, "node.collider",
                            "has no points, and the node has no mesh or model to take them from");
  if (node.HasComponent("instances"))
    return wire::FieldError(v1::REASON_INVALID_VALUE, "node.collider",
                            "is set with instances, which cannot collide; give each a node");
  if (!IsDynamic(node)) return absl::OkStatus();
  if (!convex())
    return wire::FieldError(
        v1::REASON_INVALID_VALUE, "node.collider",
        "is a plane or a mesh; a dynamic body needs a box, a sphere, a capsule or a convex one");
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<const physics::Mesh>> MeshOfCollider(const Record& node,
                                                                    assets::AssetCache& cache) {
  const Collider& collider = *node.Find<Collider>();
  if (collider.borrows == Collider::Borrows::kNothing) return collider.shape.mesh;
  return Borrowed(*BodyOf(node), collider.borrows == Collider::Borrows::kHull, cache);
}

absl::StatusOr<Solid> SolidOf(const Record& node, const glm::dvec3& scale,
                              assets::AssetCache& cache) {
  const Collider& collider = *node.Find<Collider>();
  physics::Shape shape = collider.shape;
  glm::dmat4 matrix = glm::scale(glm::dmat4(1), scale) * collider.placement.matrix();
  ASSIGN_OR_RETURN(shape.mesh, MeshOfCollider(node, cache));
  if (collider.borrows != Collider::Borrows::kNothing) matrix *= BodyOf(node)->NodeFromModel(node);
  if (shape.mesh != nullptr) matrix = glm::translate(matrix, shape.mesh->center());
  const sim::Pose pose = sim::Pose::Nearest(matrix);
  Solid solid{shape.Scaled(pose.scale), {pose.position, pose.rotation}};
  RETURN_IF_ERROR(CheckSize("node.collider", solid.shape));
  return solid;
}

}  // namespace scenecast::scene
