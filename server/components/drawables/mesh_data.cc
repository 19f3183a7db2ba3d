#include "server/components/drawables/mesh_data.h"

#include <cstring>

#include "scenecast/v1/scene.pb.h"
#include "scenecast/v1/stored.pb.h"
#include "server/model/field_rules.h"
#include "server/model/packed_lists.h"
#include "server/model/values.h"
#include "wire/protocol/changes.h"
#include "wire/protocol/digest.h"
#include "wire/shapes/tessellation.h"

namespace scenecast::scene {
namespace {

using assets::Geometry;

template <typename Vector>
std::vector<Vector> Grouped(const google::protobuf::RepeatedField<float>& numbers) {
  std::vector<Vector> vectors(numbers.size() / Vector::length());
  if (!vectors.empty())
    std::memcpy(&vectors[0][0], numbers.data(), vectors.size() * sizeof(Vector));
  return vectors;
}

std::array<PackedList, 8> FinishLists(const v1::Triangles& in) {
  return {{{"emissives", in.emissives_size(), 4},
           {"roughness", in.roughness_size(), 1},
           {"specular", in.specular_size(), 1},
           {"thickness", in.thickness_size(), 1},
           {"grain", in.grain_size(), 1},
           {"relief", in.relief_size(), 1},
           {"layers", in.layers_size(), 1},
           {"channels", in.channels_size(), 3}}};
}

absl::Status ReadFinishes(const v1::Triangles& in, Geometry& geometry) {
  const int vertices = in.positions_size() / 3;
  RETURN_IF_ERROR(CheckCoverage(FinishLists(in), vertices, "vertices"));
  geometry.finishes.resize(vertices);
  for (int i = 0; i < vertices; ++i) {
    assets::VertexFinish& finish = geometry.finishes[i];
    if (!in.emissives().empty()) {
      const float* light = &in.emissives()[4 * i];
      if (std::max({light[0], light[1], light[2]}) > 1) {
        return wire::FieldError(v1::REASON_OUT_OF_RANGE, fmt::format("emissives[{}]", 4 * i),
                                "starts a colour above 1; only the intensity after it may be");
      }
      finish.emissive = assets::LinearFromSrgb({light[0], light[1], light[2], 1}) * light[3];
    }
    if (!in.roughness().empty()) finish.roughness = in.roughness(i);
    if (!in.specular().empty()) finish.specular = in.specular(i);
    if (!in.thickness().empty()) finish.thickness = in.thickness(i);
    if (!in.grain().empty()) finish.grain = in.grain(i);
    if (!in.relief().empty()) finish.relief = in.relief(i);
    if (!in.layers().empty()) finish.layer = in.layers(i);
    if (in.channels().empty()) continue;
    finish.wind = in.channels(3 * i);
    finish.sky = in.channels(3 * i + 1);
    if (geometry.colors.empty()) geometry.colors.assign(vertices, glm::vec4(1));
    if (i < std::ssize(geometry.colors)) geometry.colors[i].a *= in.channels(3 * i + 2);
  }
  return absl::OkStatus();
}

absl::Status ReadInfluences(const v1::Triangles& in, Geometry& geometry) {
  const size_t vertices = geometry.positions.size();
  const size_t count = in.joints_size();
  if (vertices > 0 && (count % vertices != 0 || count / vertices > assets::kMostInfluences)) {
    return wire::FieldError(
        v1::REASON_INVALID_VALUE, "joints",
        fmt::format("has {} numbers; it must have from 1 to 8 for each of {} vertices", count,
                    vertices));
  }
  if (count == 0 && !in.weights().empty())
    return wire::FieldError(v1::REASON_INVALID_VALUE, "weights", "is set; it needs joints");
  RETURN_IF_ERROR(CheckCoverage({{{"weights", in.weights_size(), 1}}}, count, "joints"));
  for (int i = 0; i < in.joints_size(); ++i)
    geometry.influences.push_back({in.joints(i), in.weights().empty() ? 1 : in.weights(i)});
  return absl::OkStatus();
}

// It is not yet finished.
absl::StatusOr<Geometry> GeometryOf(const v1::Triangles& in, assets::AssetCache& cache) {
  Geometry geometry;
  if (in.topology() == v1::TOPOLOGY_LINES) geometry.topology = assets::Topology::kLines;
  if (in.topology() == v1::TOPOLOGY_POINTS) geometry.topology = assets::Topology::kPoints;
  if (in.has_width() && !geometry.strokes())
    return wire::FieldError(v1::REASON_INVALID_VALUE, "width",
                            "is set; only lines and points have one");
  geometry.width = in.width();
  const uint64_t vertices = in.positions_size() / 3;
  const assets::GeometrySize size{
      vertices, in.indices().empty() ? vertices : in.indices_size(),
      std::ranges::any_of(FinishLists(in), [](const PackedList& list) { return list.numbers > 0; }),
      in.joints_size() / std::max<uint64_t>(vertices, 1),
      static_cast<uint64_t>(in.morph_targets_size())};
  ASSIGN_OR_RETURN(geometry.lease, cache.memory().Reserve(size.bytes()));
  geometry.positions = Grouped<glm::vec3>(in.positions());
  geometry.normals = Grouped<glm::vec3>(in.normals());
  geometry.tangents = Grouped<glm::vec4>(in.tangents());
  geometry.uvs = Grouped<glm::vec2>(in.uvs());
  geometry.uvs2 = Grouped<glm::vec2>(in.uvs2());
  geometry.colors = Grouped<glm::vec4>(in.colors());
  for (glm::vec4& color : geometry.colors) color = assets::LinearFromSrgb(color);
  geometry.indices.assign(in.indices().begin(), in.indices().end());
  for (const v1::MorphTarget& target : in.morph_targets())
    geometry.morph_targets.push_back({target.name(), Grouped<glm::vec3>(target.positions()),
                                      Grouped<glm::vec3>(target.normals())});
  if (size.finishes) RETURN_IF_ERROR(ReadFinishes(in, geometry));
  RETURN_IF_ERROR(ReadInfluences(in, geometry));
  return geometry;
}

absl::Status AddSkeleton(const Skeleton& skeleton, const Limits& limits, assets::Model& model) {
  RETURN_IF_ERROR(
      CheckLimit(limits, &Limits::max_model_parts, skeleton.size(), "joints in the skeleton"));
  struct Placed {
    size_t part = 0;
    uint64_t depth = 0;
    glm::dmat4 mesh_from_joint{1};
  };
  std::map<std::string, Placed> placed = {{"", {}}};
  assets::Skin& skin = model.skins.emplace_back();
  for (const v1::Joint& joint : skeleton) {
    const auto refuse = [&](const char* field, const std::string& value, const char* rule) {
      return wire::FieldError(v1::REASON_INVALID_VALUE,
                              fmt::format("skeleton[{}].{}", skin.joints.size(), field),
                              fmt::format("is {}; it must {}", wire::Quoted(value), rule));
    };
    const std::string& name = joint.name();
    if (!CheckId(name).ok() || name.size() > assets::kLongestName || name == "*" ||
        placed.contains(name))
      return refuse("name", name, "be 1 to 200 bytes with no \"/\", and unlike the other joints'");
    const auto parent = placed.find(joint.parent());
    if (parent == placed.end()) return refuse("parent", joint.parent(), "name an earlier joint");
    sim::Pose pose{ToGlm(joint.position())};
    if (joint.has_rotation()) pose.rotation = ToRotation(joint.rotation());
    const Placed& own = placed[name] = {model.parts.size(), parent->second.depth + 1,
                                        parent->second.mesh_from_joint * pose.matrix()};
    RETURN_IF_ERROR(
        CheckLimit(limits, &Limits::max_hierarchy_depth, own.depth, "levels of joints"));
    model.parts.push_back({name, parent->second.part, {pose}});
    skin.joints.push_back(own.part);
    skin.joint_from_mesh.push_back(glm::inverse(own.mesh_from_joint));
  }
  return absl::OkStatus();
}

CompiledModel ModelOf(const assets::GeometryRef& geometry, const Skeleton& skeleton,
                      const Limits& limits) {
  if (std::ssize(geometry->joint_bounds) > skeleton.size()) {
    return wire::FieldError(v1::REASON_OUT_OF_RANGE, "skeleton",
                            fmt::format("has {} joints, so the vertices' joint {} is out of range",
                                        skeleton.size(), geometry->joint_bounds.size() - 1));
  }
  assets::Model model = assets::ModelOf(geometry);
  if (!skeleton.empty()) RETURN_IF_ERROR(AddSkeleton(skeleton, limits, model));
  if (!geometry->influences.empty()) model.primitives[0].skin = 0;
  return assets::Share(std::move(model));
}

absl::StatusOr<assets::GeometryRef> Finished(const v1::Triangles& triangles,
                                             assets::AssetCache& cache) {
  ASSIGN_OR_RETURN(Geometry geometry, GeometryOf(triangles, cache));
  return assets::Finish(std::move(geometry));
}

// `make` gives the geometry of `shape`, which is in the field `name`.
template <typename Make>
CompiledModel FindOrCompile(const char* name, const google::protobuf::Message& shape,
                            const Skeleton& skeleton, assets::AssetCache& cache, const Make& make) {
  v1::Mesh bones;
  *bones.mutable_skeleton() = skeleton;
  const std::string key = fmt::format("{} {} {}", name, wire::DigestOf(shape.SerializeAsString()),
                                      wire::DigestOf(bones.SerializeAsString()));
  return cache.FindOrMake<assets::Model>(key, [&]() -> CompiledModel {
    const absl::StatusOr<assets::GeometryRef> geometry = make();
    if (!geometry.ok()) return wire::InField(name, geometry.status());
    return ModelOf(*geometry, skeleton, cache.limits());
  });
}

absl::Status CheckRange(const v1::VertexRange& range, const v1::Triangles& triangles) {
  const size_t vertices = triangles.positions_size() / 3;
  const size_t count =
      std::max({range.positions_size() / 3, range.normals_size() / 3, range.colors_size() / 4});
  if (count == 0)
    return wire::FieldError(v1::REASON_INVALID_VALUE, "positions",
                            "is empty; give it, normals or colors");
  const std::array<PackedList, 3> lists = {{{"positions", range.positions_size(), 3},
                                            {"normals", range.normals_size(), 3},
                                            {"colors", range.colors_size(), 4}}};
  RETURN_IF_ERROR(CheckCoverage(lists, count, "vertices"));
  if (range.first() + count > vertices) {
    return wire::FieldError(
        v1::REASON_OUT_OF_RANGE, "first",
        fmt::format("is {}; {} vertices from there must lie within the mesh's {}", range.first(),
                    count, vertices));
  }
  if (range.normals().empty() || !triangles.normals().empty() || count == vertices)
    return absl::OkStatus();
  return wire::FieldError(
      v1::REASON_INVALID_VALUE, "normals",
      fmt::format("covers {} vertices; the mesh gives none, so it must cover all {}", count,
                  vertices));
}

}  // namespace

CompiledModel CompileTriangles(const v1::Triangles& triangles, assets::AssetCache& cache,
                               const Skeleton& skeleton) {
  return FindOrCompile("triangles", triangles, skeleton, cache,
                       [&] { return Finished(triangles, cache); });
}

CompiledModel CompileMerged(const v1::Merged& merged, assets::AssetCache& cache,
                            const Skeleton& skeleton) {
  return FindOrCompile(
      "merged", merged, skeleton, cache, [&]() -> absl::StatusOr<assets::GeometryRef> {
        // A few bytes can ask for many triangles.
        const uint64_t most = wire::MostTrianglesOf(merged);
        ASSIGN_OR_RETURN(
            const MemoryBudget::Lease working,
            assets::GeometryTally(cache.limits(), cache.memory()).Reserve({most, 3 * most, true}));
        ASSIGN_OR_RETURN(const v1::Triangles triangles, wire::Tessellate(merged));
        return Finished(triangles, cache);
      });
}

CompiledModel CompileSolid(const v1::Solid& solid, assets::AssetCache& cache) {
  const std::string& digest = solid.result().sha256();
  const CompiledModel model =
      cache.FindOrMake<assets::Model>("solid result " + digest, [&]() -> CompiledModel {
        ASSIGN_OR_RETURN(const store::BlobRef blob, cache.blobs().Find(digest));
        if (blob == nullptr) return store::MissingAsset("sha256", digest);
        v1::StoredSolid stored;
        if (!stored.ParseFromString(blob->bytes))
          return wire::Error(v1::REASON_INVALID_ASSET, "it is damaged; leave the result out");
        if (stored.triangles().positions().empty()) return assets::Share({});
        RETURN_IF_ERROR(CheckFields(stored.triangles()));
        ASSIGN_OR_RETURN(const assets::GeometryRef geometry, Finished(stored.triangles(), cache));
        return ModelOf(geometry, {}, cache.limits());
      });
  return model.ok() ? model : wire::InField("solid.result", model.status());
}

absl::StatusOr<RecordRef> Rewritten(const Record& node, const v1::VertexRange& range,
                                    uint64_t revision, assets::AssetCache& cache) {
  const auto& earlier = static_cast<const Drawable&>(
      *node.ComponentOf(v1::Node::descriptor()->FindFieldByName("mesh")));
  v1::Node holder;
  earlier.WriteTo(holder);
  if (!holder.mesh().has_triangles())
    return wire::Error(v1::REASON_MISSING_COMPONENT,
                       "its mesh is a shape; only triangles can be rewritten");
  v1::Triangles& triangles = *holder.mutable_mesh()->mutable_triangles();
  RETURN_IF_ERROR(wire::InField("range", CheckRange(range, triangles)));
  wire::ApplyRange(range, triangles);
  ASSIGN_OR_RETURN(Geometry next, GeometryOf(triangles, cache));
  ASSIGN_OR_RETURN(const assets::GeometryRef geometry,
                   assets::Rewritten(*earlier.model->primitives[0].geometry, std::move(next)));
  auto mesh = std::make_shared<RewrittenMesh>();
  static_cast<Drawable&>(*mesh) = earlier;
  ASSIGN_OR_RETURN(mesh->model, ModelOf(geometry, holder.mesh().skeleton(), cache.limits()));
  mesh->source =
      std::make_shared<const Source>(Source{*earlier.source, holder.SerializeAsString()});
  mesh->base = earlier.source;
  mesh->range = range;

  auto record = std::make_shared<Record>(node);
  for (auto& component : record->components) {
    if (component.get() == &earlier) component = mesh;
  }
  std::vector<const google::protobuf::FieldDescriptor*> lists;
  v1::VertexRange::GetReflection()->ListFields(range, &lists);
  for (const auto* list : lists) {
    if (list->is_repeated()) record->history.NoteWrite("mesh.triangles." + list->name(), revision);
  }
  return record;
}

}  // namespace scenecast::scene
