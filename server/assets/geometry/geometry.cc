#include "server/assets/geometry/geometry.h"

#include <atomic>
#include <numeric>
#include <span>

#include "server/assets/geometry/vertex_frames.h"
#include "server/base/call/call_scope.h"
#include "wire/status/errors.h"

namespace scenecast::assets {
namespace {

template <typename Vector>
absl::Status CheckAttribute(const std::string& name, const std::vector<Vector>& values,
                            size_t vertices) {
  if (!values.empty() && values.size() != vertices) {
    return wire::FieldError(
        v1::REASON_INVALID_VALUE, name,
        fmt::format("covers {} vertices; it must cover all {}", values.size(), vertices));
  }
  for (size_t i = 0; i < values.size(); ++i) {
    for (int axis = 0; axis < Vector::length(); ++axis) {
      if (!std::isfinite(values[i][axis])) {
        return wire::FieldError(
            v1::REASON_NOT_FINITE, name,
            fmt::format("has {} at vertex {}; it must be finite", values[i][axis], i));
      }
    }
  }
  return absl::OkStatus();
}

absl::Status CheckIndices(const Geometry& geometry) {
  const size_t vertices = geometry.positions.size();
  const bool indexed = !geometry.indices.empty();
  const auto each = static_cast<size_t>(geometry.topology);
  if (const size_t corners = indexed ? geometry.indices.size() : vertices; corners % each != 0) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, indexed ? "indices" : "positions",
                            fmt::format("gives {} corners; each {} needs {}", corners,
                                        each == 3 ? "triangle" : "line", each));
  }
  for (size_t i = 0; i < geometry.indices.size(); ++i) {
    if (geometry.indices[i] >= vertices) {
      return wire::FieldError(v1::REASON_OUT_OF_RANGE, fmt::format("indices[{}]", i),
                              fmt::format("is {}; it must be below the number of vertices, {}",
                                          geometry.indices[i], vertices));
    }
  }
  return absl::OkStatus();
}

absl::Status Check(const Geometry& geometry) {
  const size_t vertices = geometry.positions.size();
  const auto empty = [](const std::string& name) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, name, "is empty; it is required");
  };
  if (vertices == 0) return empty("positions");
  RETURN_IF_ERROR(CheckAttribute("positions", geometry.positions, vertices));
  RETURN_IF_ERROR(CheckAttribute("normals", geometry.normals, vertices));
  RETURN_IF_ERROR(CheckAttribute("tangents", geometry.tangents, vertices));
  RETURN_IF_ERROR(CheckAttribute("uvs", geometry.uvs, vertices));
  RETURN_IF_ERROR(CheckAttribute("uvs2", geometry.uvs2, vertices));
  RETURN_IF_ERROR(CheckAttribute("colors", geometry.colors, vertices));
  for (size_t i = 0; i < geometry.morph_targets.size(); ++i) {
    const MorphTarget& target = geometry.morph_targets[i];
    const std::string name = fmt::format("morph_targets[{}].", i);
    if (target.positions.empty()) return empty(name + "positions");
    RETURN_IF_ERROR(CheckAttribute(name + "positions", target.positions, vertices));
    RETURN_IF_ERROR(CheckAttribute(name + "normals", target.normals, vertices));
  }
  for (size_t i = 0; i < geometry.influences.size(); ++i) {
    const float weight = geometry.influences[i].weight;
    if (weight >= 0 && std::isfinite(weight)) continue;
    return wire::FieldError(v1::REASON_INVALID_VALUE, "weights",
                            fmt::format("has {} at vertex {}; it must be finite and not negative",
                                        weight, i / geometry.influences_each()));
  }
  return CheckIndices(geometry);
}

// Gives each corner a vertex of its own.
void Unweld(Geometry& geometry) {
  geometry.tangents.clear();
  for (MorphTarget& target : geometry.morph_targets) {
    target.normals.clear();
    target.tangents.clear();
  }
  GatherVertices(geometry, geometry.indices);
  geometry.indices.clear();
}

// A vertex with no weight at all follows its first joint. An influence with none names joint 0,
// since exporters leave any number there.
void NormalizeWeights(Geometry& geometry) {
  const size_t each = geometry.influences_each();
  for (size_t vertex = 0; each > 0 && vertex < geometry.positions.size(); ++vertex) {
    const std::span influences(&geometry.influences[vertex * each], each);
    double sum = 0;
    for (const Influence& influence : influences) sum += influence.weight;
    if (sum == 0) sum = influences[0].weight = 1;
    for (Influence& influence : influences) {
      influence.weight = static_cast<float>(influence.weight / sum);
      if (influence.weight == 0) {
        influence.joint = 0;
        continue;
      }
      if (influence.joint >= geometry.joint_bounds.size())
        geometry.joint_bounds.resize(influence.joint + 1);
      geometry.joint_bounds[influence.joint].Add(geometry.positions[vertex]);
    }
  }
}

absl::Status Complete(Geometry& geometry, const FinishOptions& options) {
  RETURN_IF_ERROR(Check(geometry));
  geometry.unlit = geometry.strokes() && geometry.normals.empty();
  if (options.flat && geometry.normals.empty() && !geometry.strokes() && !geometry.indices.empty())
    Unweld(geometry);
  if (geometry.indices.empty()) {
    geometry.indices.resize(geometry.positions.size());
    std::iota(geometry.indices.begin(), geometry.indices.end(), 0);
  }
  if (geometry.width == 0) geometry.width = geometry.topology == Topology::kPoints ? 3 : 1;
  geometry.own_tangents = !geometry.tangents.empty();
  RETURN_IF_ERROR(CheckCancelled());
  RETURN_IF_ERROR(CompleteFrames(geometry, options));
  NormalizeWeights(geometry);
  for (const uint32_t index : geometry.indices) geometry.bounds.Add(geometry.positions[index]);
  for (MorphTarget& target : geometry.morph_targets) {
    for (const glm::vec3& shift : target.positions) target.reach.Add(shift);
  }
  geometry.translucent =
      std::ranges::any_of(geometry.colors, [](const glm::vec4& color) { return color.a < 1; });
  geometry.sways = std::ranges::any_of(geometry.finishes,
                                       [](const VertexFinish& finish) { return finish.wind > 0; });
  return absl::OkStatus();
}

bool SamePage(const Geometry& a, const Geometry& b, size_t page) {
  const auto same = [&](const auto& one, const auto& other) {
    const size_t first = std::min(one.size(), page * Geometry::kVerticesInAPage);
    const size_t end = std::min(one.size(), first + Geometry::kVerticesInAPage);
    return one.size() == other.size() &&
           std::equal(one.data() + first, one.data() + end, other.data() + first);
  };
  for (size_t i = 0; i < a.morph_targets.size(); ++i) {
    if (!same(a.morph_targets[i].normals, b.morph_targets[i].normals)) return false;
  }
  return same(a.positions, b.positions) && same(a.normals, b.normals) &&
         same(a.tangents, b.tangents) && same(a.colors, b.colors);
}

}  // namespace

void GatherVertices(Geometry& geometry, std::span<const uint32_t> sources) {
  const size_t vertices = geometry.positions.size();
  const auto gather = [&]<typename T>(std::vector<T>& values) {
    if (values.empty()) return;
    const size_t each = values.size() / vertices;
    std::vector<T> gathered;
    gathered.reserve(sources.size() * each);
    for (const size_t source : sources)
      gathered.insert(gathered.end(), values.data() + source * each,
                      values.data() + (source + 1) * each);
    values = std::move(gathered);
  };
  gather(geometry.positions);
  gather(geometry.normals);
  gather(geometry.tangents);
  gather(geometry.uvs);
  gather(geometry.uvs2);
  gather(geometry.more_uvs);
  gather(geometry.colors);
  gather(geometry.finishes);
  gather(geometry.influences);
  for (MorphTarget& target : geometry.morph_targets) {
    gather(target.positions);
    gather(target.normals);
    gather(target.tangents);
  }
}

uint64_t ExtraTexelsOfAVertex(const Geometry& geometry) {
  return (geometry.has_finish_texels() ? 2 : 0) + (geometry.influences_each() + 3) / 4 +
         geometry.morph_targets.size() * geometry.texels_of_a_morph();
}

uint64_t TexelsOf(const Geometry& geometry) {
  return (3 + ExtraTexelsOfAVertex(geometry)) * geometry.positions.size() +
         (3 * geometry.triangles() + 3) / 4;
}

uint64_t GeometrySize::bytes() const {
  const uint64_t each = 2 * (sizeof(glm::vec3) + sizeof(glm::vec4) + sizeof(glm::vec2)) +
                        (finishes ? sizeof(VertexFinish) : 0) + influences * sizeof(Influence) +
                        morph_targets * 2 * sizeof(glm::vec3);
  return vertices * each + indices * sizeof(uint32_t) + morph_targets * sizeof(MorphTarget);
}

absl::StatusOr<GeometryRef> Finish(Geometry geometry, const FinishOptions& options) {
  RETURN_IF_ERROR(Complete(geometry, options));
  return std::make_shared<const Geometry>(std::move(geometry));
}

absl::StatusOr<GeometryRef> Rewritten(const Geometry& earlier, Geometry geometry) {
  static std::atomic<uint64_t> stamps = 0;
  RETURN_IF_ERROR(Complete(geometry, {}));
  geometry.family = earlier.family != nullptr ? earlier.family : std::make_shared<char>();
  const uint64_t stamp = ++stamps;
  for (size_t page = 0; page * Geometry::kVerticesInAPage < geometry.positions.size(); ++page) {
    const bool same = earlier.family != nullptr && SamePage(earlier, geometry, page);
    geometry.stamps.push_back(same ? earlier.stamps[page] : stamp);
  }
  return std::make_shared<const Geometry>(std::move(geometry));
}

}  // namespace scenecast::assets
