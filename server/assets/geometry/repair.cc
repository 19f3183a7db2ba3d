#include "server/assets/geometry/repair.h"

#include <numeric>

#include <fmt/format.h>

namespace scenecast::assets {
namespace {

template <typename Vector>
bool AllFinite(const Vector& vector) {
  return !glm::any(glm::isnan(vector)) && !glm::any(glm::isinf(vector));
}

class Repairer {
 public:
  explicit Repairer(Geometry& geometry)
      : geometry_(geometry), each_(static_cast<size_t>(geometry.topology)) {}

  std::vector<std::string> Run() && {
    const size_t vertices = geometry_.positions.size();
    if (std::ranges::any_of(geometry_.indices, [&](uint32_t index) { return index >= vertices; }))
      return {};
    if (geometry_.indices.empty()) {
      geometry_.indices.resize(vertices);
      std::iota(geometry_.indices.begin(), geometry_.indices.end(), 0);
    }
    if (const size_t spare = geometry_.indices.size() % each_; spare != 0) {
      warnings_.push_back(fmt::format("its last {} has too few corners, and is left out",
                                      each_ == 3 ? "triangle" : "line"));
      geometry_.indices.resize(geometry_.indices.size() - spare);
    }
    DropLostVertices();
    if (geometry_.indices.empty()) {
      geometry_.positions.clear();
      return std::move(warnings_);
    }
    MendNormals();
    if (!std::ranges::all_of(geometry_.tangents, AllFinite<glm::vec4>)) {
      warnings_.emplace_back("it has tangents that are not finite, so all are worked out anew");
      geometry_.tangents.clear();
    }
    Replace(geometry_.uvs, 0, "texture coordinates");
    Replace(geometry_.uvs2, 0, "texture coordinates");
    Replace(geometry_.more_uvs, 0, "texture coordinates");
    Replace(geometry_.colors, 1, "a colour");
    for (MorphTarget& target : geometry_.morph_targets) {
      for (auto* shifts : {&target.positions, &target.normals, &target.tangents})
        Replace(*shifts, 0, "a morph target");
    }
    for (size_t i = 0; i < geometry_.influences.size(); ++i) {
      float& weight = geometry_.influences[i].weight;
      if (weight >= 0 && std::isfinite(weight)) continue;
      weight = 0;
      Note(i / geometry_.influences_each(),
           "a joint's weight that is negative or not finite, which is taken as 0");
    }
    return std::move(warnings_);
  }

 private:
  void Note(size_t vertex, const std::string& defect) {
    if (std::ranges::none_of(warnings_,
                             [&](const std::string& warning) { return warning.ends_with(defect); }))
      warnings_.push_back(fmt::format("vertex {} has {}", vertex, defect));
  }

  template <typename Vector>
  void Replace(std::vector<Vector>& values, float fallback, const char* what) {
    bool noted = false;
    for (size_t i = 0; i < values.size(); ++i) {
      if (AllFinite(values[i])) continue;
      values[i] = Vector(fallback);
      if (!std::exchange(noted, true))
        Note(i, fmt::format("a number that is not finite in {}, and is given {} there", what,
                            fallback));
    }
  }

  void DropLostVertices() {
    std::vector<glm::vec3>& positions = geometry_.positions;
    const auto first = std::ranges::find_if_not(positions, AllFinite<glm::vec3>);
    if (first == positions.end()) return;
    Note(first - positions.begin(), "a position that is not finite, so what uses it is left out");
    std::vector<uint32_t> kept;
    for (size_t i = 0; i < geometry_.indices.size(); i += each_) {
      const std::span corners(&geometry_.indices[i], each_);
      if (std::ranges::all_of(corners, [&](uint32_t index) { return AllFinite(positions[index]); }))
        kept.insert(kept.end(), corners.begin(), corners.end());
    }
    geometry_.indices = std::move(kept);
    std::ranges::replace_if(
        positions, std::not_fn(AllFinite<glm::vec3>),
        geometry_.indices.empty() ? glm::vec3(0) : positions[geometry_.indices[0]]);
  }

  void MendNormals() {
    std::vector<glm::vec3>& normals = geometry_.normals;
    const auto is_bad = [](const glm::vec3& normal) {
      return !AllFinite(normal) || normal == glm::vec3(0);
    };
    if (std::ranges::none_of(normals, is_bad)) return;
    std::vector<glm::dvec3> sums(normals.size(), glm::dvec3(0));
    for (size_t i = 0; each_ == 3 && i < geometry_.indices.size(); i += 3) {
      const auto at = [&](size_t corner) {
        return glm::dvec3(geometry_.positions[geometry_.indices[i + corner]]);
      };
      for (const uint32_t index : std::span(&geometry_.indices[i], 3))
        sums[index] += glm::cross(at(1) - at(0), at(2) - at(0));
    }
    for (size_t i = 0; i < normals.size(); ++i) {
      if (!is_bad(normals[i])) continue;
      // Only faces with no area use it otherwise.
      const bool shows = glm::length(sums[i]) > 0;
      normals[i] = shows ? glm::normalize(sums[i]) : glm::dvec3(0, 1, 0);
      if (shows) Note(i, "a normal that is zero or not finite, so it takes that of its faces");
    }
  }

  Geometry& geometry_;
  const size_t each_;
  std::vector<std::string> warnings_;
};

}  // namespace

std::vector<std::string> Repair(Geometry& geometry) { return Repairer(geometry).Run(); }

}  // namespace scenecast::assets
