// Our own form of anything drawable: an imported file, a shape or raw mesh data.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "server/assets/geometry/geometry.h"
#include "server/assets/grouped_indices.h"
#include "server/assets/surface.h"
#include "server/sim/keyframes.h"

namespace scenecast::assets {

// In bytes. Names from files are cut short, since one may be copied many times.
inline constexpr size_t kLongestName = 200;

// One geometry with one surface.
struct Primitive {
  GeometryRef geometry;
  SurfaceRef surface;
  // Null, or one for each of the model's variants.
  std::shared_ptr<const std::vector<SurfaceRef>> variant_surfaces;
  size_t part = 0;
  // Set if its geometry has joints. It then follows those, and not its part.
  std::optional<size_t> skin;
  glm::dmat4 part_from_primitive{1};
  // At rest. Share sets it.
  glm::dmat4 model_from_primitive{1};

  bool rigid() const { return !skin && !geometry->deforms(); }
};

struct ModelCamera {
  double fov_degrees = 50;
  std::optional<double> orthographic_height;
  double near = 0.1;
  double far = 1000;
};

// As KHR_lights_punctual has it, which has no rectangles.
struct Light {
  enum class Type { kDirectional, kPoint, kSpot, kRectangle };

  Type type = Type::kPoint;
  // Linear.
  glm::vec3 color{1};
  // Lux or candela.
  float intensity = 1;
  // Metres. 0 is no limit.
  float range = 0;
  // Radians from the axis.
  float inner_cone = 0;
  float outer_cone = 0;
  // A rectangle's, in metres.
  glm::vec2 size{0};
};

// What one clip does to one part or property.
struct Channel {
  size_t clip = 0;
  sim::Keyframes keyframes;
};

// Some numbers of a material, a light or a camera that clips animate, as the weights of a pose.
struct AnimatedProperty {
  sim::AnimatedPose rest;
  std::vector<Channel> channels;
};

template <typename T>
struct Animated {
  std::vector<AnimatedProperty> properties;
  // It takes the numbers of each property, which are empty if no clip sets them.
  std::function<T(std::span<const std::vector<float>>)> make;
};

// Of a robot. Positions are in radians or metres.
struct Joint {
  std::string name;
  size_t part = 0;
  // Where the part is at a position of 0.
  sim::Pose origin{};
  bool prismatic = false;
  glm::dvec3 axis{1, 0, 0};
  double lower = -HUGE_VAL;
  double upper = HUGE_VAL;
  // The joint that it mimics. They form no cycle.
  std::optional<size_t> leader{};
  double multiplier = 1;
  double offset = 0;

  sim::Pose PoseAt(double position) const;
};

using JointPositions = std::map<std::string, double>;

// Names and values, in order of name.
using Properties = std::vector<std::pair<std::string, std::string>>;

// A node of the model's own hierarchy.
struct ModelPart {
  std::string name;
  // It comes before this part.
  size_t parent = 0;
  // It has a weight for each of the part's morph targets.
  sim::AnimatedPose rest;
  std::vector<Channel> channels;
  std::optional<ModelCamera> camera;
  std::optional<Light> light;
  // Null unless clips change them.
  std::shared_ptr<const Animated<ModelCamera>> animated_camera;
  std::shared_ptr<const Animated<Light>> animated_light;
  // The one that moves it.
  std::optional<size_t> joint;
  // If the file gave a matrix. It may have a shear, which `rest` leaves out.
  std::optional<glm::dmat4> parent_from_part;
  Properties properties{};
  // The extras that are named "scenecast" or start with "scenecast.", each as the text of its JSON.
  Properties components{};
  // Another node draws its rigid surfaces and shines its light.
  bool has_node = false;

  glm::dmat4 MatrixAt(const sim::Pose& pose) const {
    return parent_from_part && pose == rest.pose ? *parent_from_part : pose.matrix();
  }
};

struct Skin {
  // Parts.
  std::vector<size_t> joints;
  std::vector<glm::dmat4> joint_from_mesh;
};

struct Clip {
  std::string name;
  double seconds = 0;
};

struct ModelScene {
  std::string name;
  // Children of the root part.
  std::set<size_t> roots;
};

// Immutable once shared. Equal content gives the same object, so its address identifies it.
struct Model {
  // The first is the root, which has no name. Its pose takes the file's axes and unit to the
  // node's.
  std::vector<ModelPart> parts = std::vector<ModelPart>(1);
  std::vector<Primitive> primitives;
  std::vector<Skin> skins;
  std::vector<Clip> clips;
  // With none, all parts show.
  std::vector<ModelScene> scenes;
  size_t default_scene = 0;
  std::vector<std::string> variants;
  std::vector<Joint> joints;
  // By the surface at rest.
  absl::flat_hash_map<const Surface*, Animated<SurfaceRef>> animated_surfaces;
  bool declares_up = false;
  bool declares_unit = false;
  // Why a commit may not bring it, though a scene that was stored with it opens.
  std::string refusal;
  // An image is left out that the converter could read.
  bool lacks_conversion = false;
  // What the source asked for that will not show.
  std::vector<std::string> warnings;
  std::vector<MemoryBudget::Lease> leases;
  // Set if it has only some of the primitives of that model, whose costs then count for it.
  std::shared_ptr<const Model> whole;

  // The rest is set by Share.
  absl::flat_hash_map<std::string, size_t> parts_by_name;
  // By part.
  GroupedIndices children;
  GroupedIndices primitives_of;
  // Those of its variants too, by name. A file may give several one name.
  std::multimap<std::string, SurfaceRef> materials;
  std::set<std::string> property_names;
  // The parts that have one.
  std::vector<size_t> lights;
  // Drawing it takes more than its primitives at rest.
  bool needs_posing = false;
  // At rest.
  Bounds bounds;
  uint64_t triangles = 0;
  // Its joints and morph weights, counted for each primitive that has them.
  uint64_t deformers = 0;
  // What it takes however many nodes draw it.
  uint64_t geometry_bytes = 0;
  uint64_t textured_surfaces = 0;
  uint64_t textures = 0;

  // As Node.joint_positions says.
  double PositionOf(const Joint& joint, const JointPositions& given) const;
  // Calls `visit` for the part and each below it, parents first.
  template <typename Visit>
  void VisitSubtree(size_t part, const Visit& visit) const {
    visit(part);
    for (const uint32_t child : children[part]) VisitSubtree(child, visit);
  }

  // False for a child of the root that the scene leaves out.
  bool SceneAllows(size_t scene, size_t part) const {
    return scenes.empty() || part == 0 || parts[part].parent != 0 ||
           scenes[scene].roots.contains(part);
  }
  // False for all below such a child too.
  bool InScene(size_t scene, size_t part) const {
    while (parts[part].parent != 0) part = parts[part].parent;
    return SceneAllows(scene, part);
  }
};

// It also makes the names of its parts, and of its clips, fit to address them by.
std::shared_ptr<const Model> Share(Model model);

// The model with another pose of its root.
std::shared_ptr<const Model> Reoriented(const std::shared_ptr<const Model>& model,
                                        const sim::Pose& root);

// The model with `has_node` set on those parts, and without their rigid primitives. Its bounds and
// materials stay.
std::shared_ptr<const Model> WithoutParts(const std::shared_ptr<const Model>& model,
                                          std::span<const size_t> parts);
// The rigid primitives of one part, in that part's space.
std::shared_ptr<const Model> OnlyPart(const std::shared_ptr<const Model>& model, size_t part);

// One matte white primitive.
Model ModelOf(GeometryRef geometry);

// Counts a model's geometries against the limits, before each is built.
class GeometryTally {
 public:
  GeometryTally(const Limits& limits, MemoryBudget& memory) : limits_(limits), memory_(memory) {}

  absl::StatusOr<MemoryBudget::Lease> Reserve(const GeometrySize& size);

 private:
  const Limits& limits_;
  MemoryBudget& memory_;
  uint64_t triangles_ = 0;
  uint64_t bytes_ = 0;
};

}  // namespace scenecast::assets
