#include "server/simulation/bodies/body_design.h"

#include "server/components/animation/playback.h"
#include "server/components/node/ancestor_chain.h"
#include "server/components/node/placement.h"
#include "server/components/settings/settings.h"
#include "server/physics/compound.h"
#include "server/simulation/bodies/body_world.h"
#include "server/simulation/rest_pose.h"
#include "server/transaction/transaction.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

// Two bodies that meet may test each part of one against each of the other.
constexpr size_t kMostParts = 256;

// As Replica works them out.
uint32_t LayersOf(const Finder& find, const std::string& id) {
  const auto traits_of = [&](const std::string& node) {
    return find({Kind::kNode, node})->core<Placement>().traits;
  };
  if (const auto own = traits_of(id); own->layers) return *own->layers;
  for (const std::string& above : AncestorsOf(find, id)) {
    if (const auto traits = traits_of(above); traits->layers && traits->pass_layers_down)
      return *traits->layers;
  }
  return 1;
}

// The nodes whose colliders make up a compound body, in order of ID.
std::vector<std::string> PartIdsOf(const std::string& body, const Transaction& transaction) {
  std::vector<std::string> ids;
  for (std::vector<Key> open = {{Kind::kNode, body}}; !open.empty();) {
    const Key key = std::move(open.back());
    open.pop_back();
    const Record& node = *transaction.Find(key);
    if (const auto* collider = node.Find<Collider>(); collider != nullptr && !collider->trigger)
      ids.push_back(key.id);
    for (Key& child : transaction.ChildrenOf(key)) {
      const Record& below = *transaction.Find(child);
      if (below.Find<Body>() == nullptr && !MovesInParent(below, node))
        open.push_back(std::move(child));
    }
  }
  std::ranges::sort(ids);
  return ids;
}

// In the frame of the body's node.
absl::StatusOr<physics::Part> PartOf(const std::string& id, const std::string& body,
                                     const Finder& find, assets::AssetCache& cache) {
  const RecordRef node = find({Kind::kNode, id});
  const Collider& collider = *node->Find<Collider>();
  if (!collider.convex())
    return wire::FieldError(v1::REASON_INVALID_VALUE, "node.collider",
                            "is a plane or a mesh; a part of a compound body needs a box, a "
                            "sphere, a capsule or a convex one");
  const sim::Pose pose = sim::Pose::Nearest(RestMatrixBelow(find, id, body));
  if (!(glm::length(pose.position) <= 1e5))
    return wire::FieldError(v1::REASON_OUT_OF_RANGE, "node.collider",
                            "is more than 100 km from its compound body");
  ASSIGN_OR_RETURN(const Solid solid, SolidOf(*node, pose.scale, cache));
  return physics::Part{0,
                       solid.shape,
                       physics::Frame{pose.position, pose.rotation} * solid.node_from_shape,
                       collider.friction,
                       collider.bounciness,
                       LayersOf(find, id),
                       collider.layer_mask};
}

absl::Status AddParts(const std::string& id, const Transaction& transaction,
                      assets::AssetCache& cache, BodyDesign& design) {
  design.part_ids = PartIdsOf(id, transaction);
  if (design.part_ids.size() > kMostParts)
    return wire::FieldError(v1::REASON_OUT_OF_RANGE, "node.body.compound",
                            fmt::format("gives the body {} colliders; it may have at most {}",
                                        design.part_ids.size(), kMostParts));
  const Finder find = transaction.lookup().find;
  std::vector<physics::Part> parts;
  for (const std::string& part_id : design.part_ids) {
    absl::StatusOr<physics::Part> part = PartOf(part_id, id, find, cache);
    if (!part.ok())
      return part_id == id ? part.status()
                           : wire::InContext(Describe({Kind::kNode, part_id}), part.status());
    parts.push_back(*std::move(part));
  }
  if (!parts.empty()) {
    design.node_from_shape = physics::MakeCompound(std::move(parts), design.settings);
  } else {
    // It has the inertia of a ball, and meets nothing.
    design.settings.shape = {physics::Shape::Kind::kSphere, glm::dvec3(0.5)};
    design.settings.layers = design.settings.mask = 0;
  }
  return absl::OkStatus();
}

}  // namespace

bool IsKinematic(const Finder& find, const std::string& id) {
  const auto runs_on_the_clock = [](const Record& node) {
    return node.glide != nullptr || IsAnimated(node);
  };
  const RecordRef node = find({Kind::kNode, id});
  const auto* body = node->Find<Body>();
  if (body != nullptr && (body->dynamics || body->kinematic)) return body->kinematic;
  return runs_on_the_clock(*node) ||
         std::ranges::any_of(AncestorsOf(find, id), [&](const std::string& above) {
           const RecordRef ancestor = find({Kind::kNode, above});
           return runs_on_the_clock(*ancestor) || ancestor->Find<Body>() != nullptr;
         });
}

absl::StatusOr<BodyDesign> DesignBody(const std::string& id, const Transaction& transaction,
                                      assets::AssetCache& cache) {
  const Finder find = [&](const Key& key) { return transaction.Find(key); };
  const Record& node = *transaction.Find({Kind::kNode, id});
  if (!(glm::length(WorldPoseOf(find, id, transaction.position().tick).position) <= kFarthestBody))
    return wire::FieldError(v1::REASON_OUT_OF_RANGE, "node.collider",
                            fmt::format("is more than {} metres from the origin", kFarthestBody));
  // A collider cannot grow from tick to tick, so it has the scale that was written.
  BodyDesign design;
  design.scale = RestPoseOf(find, id).scale;
  design.ancestors = AncestorsOf(find, id);
  const bool dynamic = IsDynamic(node);
  for (const std::string& above : design.ancestors) {
    if (!dynamic && design.carrier.empty() && IsDynamic(*find({Kind::kNode, above})))
      design.carrier = above;
  }
  design.is_part = !CompoundAbove(find, node).empty();
  if (design.is_part) return design;
  if (dynamic && node.Find<Body>()->compound) {
    RETURN_IF_ERROR(AddParts(id, transaction, cache, design));
  } else {
    const Collider& collider = *node.Find<Collider>();
    ASSIGN_OR_RETURN(const Solid solid, SolidOf(node, design.scale, cache));
    design.node_from_shape = solid.node_from_shape;
    design.settings = {.shape = solid.shape,
                       .friction = collider.friction,
                       .bounciness = collider.bounciness,
                       .trigger = collider.trigger,
                       .layers = LayersOf(find, id),
                       .mask = collider.layer_mask,
                       .kinematic = IsKinematic(find, id)};
  }
  auto& dynamics = design.settings.dynamics;
  if (dynamic) dynamics = node.Find<Body>()->dynamics;
  if (dynamics && dynamics->walking)
    dynamics->walking->up = find(Key{})->core<Settings>().up.direction();
  return design;
}

}  // namespace scenecast::scene
