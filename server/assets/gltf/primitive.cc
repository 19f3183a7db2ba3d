#include "server/assets/gltf/primitive.h"

#include <numeric>

#include <fmt/core.h>

#include "server/assets/geometry/repair.h"
#include "server/assets/gltf/draco.h"

namespace scenecast::assets::gltf {
namespace {

enum Mode { kPoints, kLines, kLineLoop, kLineStrip, kTriangles, kTriangleStrip, kTriangleFan };

Topology TopologyOf(uint64_t mode) {
  if (mode == kPoints) return Topology::kPoints;
  return mode < kTriangles ? Topology::kLines : Topology::kTriangles;
}

std::vector<uint32_t> AsList(std::vector<uint32_t> indices, uint64_t mode) {
  if (mode == kPoints || mode == kLines || mode == kTriangles) return indices;
  if (mode == kLineLoop) indices.push_back(indices.front());
  std::vector<uint32_t> list;
  for (size_t i = 0; i + static_cast<size_t>(TopologyOf(mode)) <= indices.size(); ++i) {
    if (mode == kTriangleFan) {
      list.insert(list.end(), {indices[0], indices[i + 1], indices[i + 2]});
    } else if (mode == kTriangleStrip) {
      list.insert(list.end(), {indices[i], indices[i + 1 + i % 2], indices[i + 2 - i % 2]});
    } else {
      list.insert(list.end(), {indices[i], indices[i + 1]});
    }
  }
  return list;
}

class PrimitiveReader {
 public:
  PrimitiveReader(Document& document, const Item& primitive)
      : document_(document),
        primitive_(primitive),
        attributes_(primitive["attributes"]),
        vertices_(Accessor(document, attributes_["POSITION"]).count()) {}

  GeometryRef Read(const Item& mesh, MaterialNeeds needs) {
    const uint64_t mode = primitive_["mode"].Count(kTriangles);
    if (mode > kTriangleFan)
      primitive_["mode"].Fail(fmt::format(" is {}; it must be 0 to 6", mode));
    Geometry geometry{.topology = TopologyOf(mode)};
    const Item indices = primitive_["indices"];
    const size_t listed = indices ? Accessor(document_, indices).count() : vertices_;
    const auto each = static_cast<size_t>(geometry.topology);
    if (listed < each) {
      Warn(document_.model,
           fmt::format("{} has fewer than {} corners, and is left out", primitive_.path(), each));
      return nullptr;
    }
    const Item compressed = primitive_.Extension("KHR_draco_mesh_compression");
    const size_t corners =
        mode == kPoints || mode == kLines || mode == kTriangles ? listed : listed * each;
    // glTF asks for flat shading where there are no normals.
    const bool flat = !attributes_["NORMAL"] && !geometry.strokes();
    const GeometrySize size{.vertices = flat ? std::max(vertices_, corners) : vertices_,
                            .indices = corners,
                            .influences = attributes_["JOINTS_0"] ? kMostInfluences : 0,
                            .morph_targets = primitive_["targets"].size()};
    geometry.lease = primitive_.Take(document_.geometries.Reserve(size));
    if (compressed) {
      draco_.emplace(document_, compressed, vertices_, corners);
      vertices_ = draco_->vertices();
      geometry.topology = Topology::kTriangles;
      geometry.indices = draco_->Indices();
    } else {
      Accessor(document_, attributes_["POSITION"]).RequireData();
      geometry.indices = AsList(indices ? Indices(indices) : Counted(), mode);
    }
    ReadAttribute("POSITION", geometry.positions);
    ReadAttribute("NORMAL", geometry.normals);
    ReadOptional("TANGENT", geometry.tangents);
    ReadOptional("TEXCOORD_0", geometry.uvs);
    ReadOptional("TEXCOORD_1", geometry.uvs2);
    ReadOptional("COLOR_0", geometry.colors);
    if (needs.more_uvs) ReadMoreUvs(geometry);
    ReadInfluences(geometry.influences);
    for (const Item& target : primitive_["targets"].All()) {
      const Item name = mesh["extras"]["targetNames"].IfList().At(geometry.morph_targets.size());
      geometry.morph_targets.push_back(
          {name.Name(),
           target["POSITION"] ? Covering(target["POSITION"]).Vectors<glm::vec3>()
                              : std::vector(vertices_, glm::vec3(0)),
           target["NORMAL"] ? Covering(target["NORMAL"]).Vectors<glm::vec3>()
                            : std::vector<glm::vec3>()});
      if (target["TANGENT"] && needs.tangents)
        document_.Tolerate("it is left out", [&] {
          geometry.morph_targets.back().tangents = Covering(target["TANGENT"]).Vectors<glm::vec3>();
        });
    }
    const std::vector<std::string> defects = Repair(geometry);
    if (geometry.positions.empty())
      document_.lost_primitive = primitive_.path() + ": " + defects.back();
    for (const std::string& warning : defects)
      Warn(document_.model, primitive_.path() + ": " + warning);
    if (geometry.positions.empty()) return nullptr;
    return primitive_.Take(document_.finisher.Finish(std::move(geometry), flat, needs.tangents));
  }

 private:
  std::vector<uint32_t> Indices(const Item& index) const {
    const Accessor accessor(document_, index);
    accessor.Require(1);
    accessor.RequireData();
    return accessor.Indices();
  }

  std::vector<uint32_t> Counted() const {
    std::vector<uint32_t> indices(vertices_);
    std::iota(indices.begin(), indices.end(), 0);
    return indices;
  }

  Accessor Covering(const Item& index) const {
    Accessor accessor(document_, index);
    if (accessor.count() != vertices_)
      index.Fail(
          fmt::format(" covers {} vertices; it must cover all {}", accessor.count(), vertices_));
    return accessor;
  }

  // It lasts until the next call.
  Accessor Attribute(const std::string& name) {
    const Item index = attributes_[name];
    if (!draco_) return Covering(index);
    Accessor accessor(document_, index);
    const std::optional<Elements> decoded = draco_->Attribute(name, accessor.components());
    if (!decoded) return Covering(index);
    accessor.Replace(*decoded, vertices_);
    return accessor;
  }

  template <typename Vector>
  void ReadAttribute(const std::string& name, std::vector<Vector>& values) {
    if (attributes_[name]) values = Attribute(name).Vectors<Vector>();
  }

  template <typename Vector>
  void ReadOptional(const std::string& name, std::vector<Vector>& values) {
    document_.Tolerate("it is left out", [&] { ReadAttribute(name, values); });
  }

  // As for the second, a set that it lacks is the first.
  void ReadMoreUvs(Geometry& geometry) {
    std::array<std::vector<glm::vec2>, 2> sets = {geometry.uvs, geometry.uvs};
    ReadOptional("TEXCOORD_2", sets[0]);
    ReadOptional("TEXCOORD_3", sets[1]);
    for (std::vector<glm::vec2>& set : sets) set.resize(vertices_, glm::vec2(0));
    for (size_t i = 0; i < vertices_; ++i) geometry.more_uvs.emplace_back(sets[0][i], sets[1][i]);
  }

  void ReadInfluences(std::vector<Influence>& influences) {
    if (!attributes_["JOINTS_0"]) return;
    if (attributes_["JOINTS_2"])
      Warn(document_.model, "joints beyond a vertex's first eight are left out");
    const size_t sets = attributes_["JOINTS_1"] ? 2 : 1;
    influences.resize(vertices_ * sets * 4);
    for (size_t set = 0; set < sets; ++set) {
      const Accessor accessor = Attribute(fmt::format("JOINTS_{}", set));
      accessor.Require(4);
      const std::vector<uint32_t> joints = accessor.Indices();
      if (std::ranges::max(joints) > UINT16_MAX)
        accessor.item().Fail(": it names a joint above 65535");
      const std::vector<glm::vec4> weights =
          Attribute(fmt::format("WEIGHTS_{}", set)).Vectors<glm::vec4>();
      for (size_t i = 0; i < joints.size(); ++i)
        influences[(i / 4 * sets + set) * 4 + i % 4] = {joints[i],
                                                        weights[i / 4][static_cast<int>(i % 4)]};
    }
  }

  Document& document_;
  const Item& primitive_;
  const Item attributes_;
  size_t vertices_;
  std::optional<DracoData> draco_;
};

}  // namespace

GeometryRef ImportPrimitive(Document& document, const Item& mesh, const Item& primitive,
                            MaterialNeeds needs) {
  const auto is_empty = [&](const Item& index) {
    return index && document.Find("accessors", index)["count"].Count() == 0;
  };
  const Item positions = primitive["attributes"]["POSITION"];
  if (is_empty(positions) || is_empty(primitive["indices"])) {
    Warn(document.model, primitive.path() + " is empty, and is left out");
    return nullptr;
  }
  if (positions) return PrimitiveReader(document, primitive).Read(mesh, needs);
  Warn(document.model, "primitives with no positions are not drawn");
  return nullptr;
}

}  // namespace scenecast::assets::gltf
