#include "server/assets/gltf/primitive.h"

#include <numeric>

#include <fmt/core.h>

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

  GeometryRef Read(const Item& mesh) {
    const uint64_t mode = primitive_["mode"].Count(kTriangles);
    if (mode > kTriangleFan)
      primitive_["mode"].Fail(fmt::format(" is {}; it must be 0 to 6", mode));
    Geometry geometry{.topology = TopologyOf(mode)};
    const Item indices = primitive_["indices"];
    const size_t listed = indices ? Accessor(document_, indices).count() : vertices_;
    const auto each = static_cast<size_t>(geometry.topology);
    if (listed < each) primitive_.Fail(fmt::format(": it has fewer than {} corners", each));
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
    ReadAttribute("TANGENT", geometry.tangents);
    ReadAttribute("TEXCOORD_0", geometry.uvs);
    ReadAttribute("TEXCOORD_1", geometry.uvs2);
    ReadAttribute("COLOR_0", geometry.colors);
    ReadInfluences(geometry.influences);
    for (const Item& target : primitive_["targets"].All()) {
      const Item name = mesh["extras"]["targetNames"].IfList().At(geometry.morph_targets.size());
      geometry.morph_targets.push_back(
          {name.Name(),
           target["POSITION"] ? Covering(target["POSITION"]).Vectors<glm::vec3>()
                              : std::vector(vertices_, glm::vec3(0)),
           target["NORMAL"] ? Covering(target["NORMAL"]).Vectors<glm::vec3>()
                            : std::vector<glm::vec3>()});
    }
    return primitive_.Take(Finish(std::move(geometry), flat));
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

GeometryRef ImportPrimitive(Document& document, const Item& mesh, const Item& primitive) {
  if (primitive["attributes"]["POSITION"]) return PrimitiveReader(document, primitive).Read(mesh);
  Warn(document.model, "primitives with no positions are not drawn");
  return nullptr;
}

}  // namespace scenecast::assets::gltf
