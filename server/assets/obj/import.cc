#include "server/assets/obj/import.h"

#include <charconv>
#include <set>

#include "server/assets/geometry/backed_faces.h"
#include "server/assets/geometry/geometry_finisher.h"
#include "server/assets/geometry/local_origin.h"
#include "server/assets/geometry/repair.h"
#include "server/assets/obj/material.h"
#include "server/assets/obj/numbers.h"
#include "server/assets/obj/polygon.h"
#include "server/assets/srgb.h"
#include "server/base/call/call_scope.h"
#include "wire/files/obj_text.h"
#include "wire/status/errors.h"

namespace scenecast::assets {
namespace obj {
namespace {

constexpr uint32_t kNone = UINT32_MAX;

struct Corner {
  uint32_t position = kNone;
  uint32_t uv = kNone;
  uint32_t normal = kNone;
  // With no normal: its smoothing group, or less than 0 and of its own for a face that is flat.
  int64_t group = 0;

  bool operator==(const Corner&) const = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Corner& c) {
    return Hash::combine(std::move(hash), c.position, c.uv, c.normal, c.group);
  }
};

// What one part draws with one material.
struct Run {
  absl::flat_hash_map<Corner, uint32_t> numbers;
  std::vector<Corner> vertices;
  // Of the vertices of flat faces.
  std::vector<glm::vec3> normals;
  std::vector<uint32_t> indices;
};

absl::Status Invalid(const std::string& message) { return absl::InvalidArgumentError(message); }

class Importer {
 public:
  Importer(const ModelSource& source, const ImportServices& services)
      : services_(services), materials_(source, services, model_), scratch_(&services.memory) {}

  absl::StatusOr<Model> Import(std::string_view file) {
    wire::StatementReader reader(file);
    while (const wire::Statement* statement = reader.Next()) {
      RETURN_IF_ERROR(CheckCancelled());
      if (const absl::Status status = Read(*statement); !status.ok())
        return wire::InContext(fmt::format("line {}", statement->line), status);
    }
    // Scanners write a cloud of points as nothing but vertices.
    if (runs_.empty()) {
      ASSIGN_OR_RETURN(Run * cloud, RunOf(Topology::kPoints));
      for (uint32_t i = 0; i < positions_.size(); ++i) cloud->vertices.push_back({.position = i});
    }
    for (auto& [key, run] : runs_) {
      const auto& [part, material, topology] = key;
      Primitive& primitive = model_.primitives.emplace_back(Primitive{.part = part});
      ASSIGN_OR_RETURN(primitive.surface, materials_.Get(material));
      RETURN_IF_ERROR(AddGeometry(std::move(run), topology, primitive));
      if (primitive.geometry == nullptr) model_.primitives.pop_back();
    }
    if (model_.primitives.empty())
      return Invalid("nothing is left to draw" +
                     (model_.warnings.empty() ? "" : ": " + model_.warnings[0]));
    RETURN_IF_ERROR(SplitBackedFaces(model_.primitives, services_.memory));
    return std::move(model_);
  }

 private:
  absl::Status Read(const wire::Statement& statement) {
    const std::string& keyword = statement.keyword;
    const auto& words = statement.words;
    // No word makes more than a vertex, its entry in a table and three indices.
    charged_ += keyword.starts_with('v') ? 32 : 96 * words.size();
    if (charged_ > scratch_.bytes()) RETURN_IF_ERROR(scratch_.Resize(charged_ + (64 << 10)));
    if (keyword == "v" || keyword == "vt" || keyword == "vn") return ReadVertex(statement);
    if (keyword == "f") return ReadElement(Topology::kTriangles, statement);
    if (keyword == "l") return ReadElement(Topology::kLines, statement);
    if (keyword == "p") return ReadElement(Topology::kPoints, statement);
    const std::string name = wire::Shortened(statement.rest, kLongestName);
    if (keyword == "o") object_ = name;
    if (keyword == "o" || keyword == "g") group_ = keyword == "g" ? name : "";
    if (keyword == "usemtl") material_ = name;
    if (keyword == "s") {
      const std::string_view word = words.empty() ? "" : words[0];
      smoothing_ = static_cast<int64_t>(
          std::clamp(NumberOf(word).value_or(word == "on" ? 1 : 0), 0.0F, 1e9F));
    }
    if (keyword == "curv" || keyword == "surf")
      Warn(model_, "free-form curves and surfaces are left out");
    if (keyword != "mtllib") return absl::OkStatus();
    for (const std::string_view library : wire::LibrariesIn(statement))
      RETURN_IF_ERROR(materials_.AddLibrary(library));
    return absl::OkStatus();
  }

  absl::Status ReadVertex(const wire::Statement& statement) {
    const std::string& keyword = statement.keyword;
    const auto& words = statement.words;
    if (const size_t least = keyword == "vt" ? 1 : 3; words.size() < least)
      return Invalid(fmt::format("{} has {} numbers; it needs {}", keyword, words.size(), least));
    std::array<double, 6> n{};
    for (size_t i = 0; i < std::min(words.size(), n.size()); ++i) {
      const std::optional<double> number = CoordinateOf(words[i]);
      if (!number) return Invalid(fmt::format("{} is not a number", wire::Quoted(words[i])));
      if (std::isnan(*number) && warned_of_.insert(keyword).second)
        Warn(model_, fmt::format("line {}: {} is not a finite number, so {}", statement.line,
                                 wire::Quoted(words[i]),
                                 keyword == "v" && i < 3 ? "what uses that vertex is left out"
                                                         : "it is replaced"));
      n.at(i) = *number;
    }
    if (keyword == "vt") uvs_.emplace_back(n[0], 1 - n[1]);
    if (keyword == "vn") normals_.emplace_back(n[0], n[1], n[2]);
    if (keyword != "v") return absl::OkStatus();
    positions_.emplace_back(n[0], n[1], n[2]);
    if (words.size() < 6) return absl::OkStatus();
    colors_.resize(positions_.size(), glm::vec3(-1));
    colors_.back() = glm::dvec3(n[3], n[4], n[5]);
    if (std::max({n[3], n[4], n[5]}) > 1.5F) full_color_ = 255;
    return absl::OkStatus();
  }

  // What is out of range is kNone.
  absl::StatusOr<Corner> CornerOf(std::string_view word, size_t line) {
    Corner corner;
    std::string_view left = word;
    for (const auto& [number, count, kind] :
         {std::tuple(&corner.position, positions_.size(), "vertices"),
          std::tuple(&corner.uv, uvs_.size(), "texture coordinates"),
          std::tuple(&corner.normal, normals_.size(), "normals")}) {
      const std::string_view text = left.substr(0, left.find('/'));
      left.remove_prefix(std::min(left.size(), text.size() + 1));
      if (text.empty() && number != &corner.position) continue;
      int64_t index = 0;
      if (std::from_chars(text.begin() + (text.starts_with('+') ? 1 : 0), text.end(), index).ptr !=
          text.end())
        return Invalid(fmt::format("{} is not an index", wire::Quoted(word)));
      index += index < 0 ? static_cast<int64_t>(count) : -1;
      if (index >= 0 && static_cast<size_t>(index) < count) {
        *number = index;
      } else if (warned_of_.insert(kind).second) {
        Warn(model_,
             fmt::format(
                 "line {}: the index in {} is out of range, so {} left out; there are {} {} so far",
                 line, wire::Quoted(word), number == &corner.position ? "what uses it is" : "it is",
                 count, kind));
      }
    }
    return corner;
  }

  absl::Status ReadElement(Topology topology, const wire::Statement& statement) {
    const auto& words = statement.words;
    if (words.size() < static_cast<size_t>(topology)) {
      Warn(model_, "faces and lines with too few corners are left out");
      return absl::OkStatus();
    }
    ASSIGN_OR_RETURN(Run * run, RunOf(topology));
    const int64_t group =
        smoothing_ > 0 || topology != Topology::kTriangles ? smoothing_ : --flat_faces_;
    std::vector<Corner> corners;
    std::vector<glm::vec3> outline;
    glm::vec3 facing(0);
    for (const std::string_view word : words) {
      ASSIGN_OR_RETURN(corners.emplace_back(), CornerOf(word, statement.line));
      if (corners.back().position == kNone) return absl::OkStatus();
      outline.emplace_back(positions_[corners.back().position] - positions_[corners[0].position]);
      if (outline.size() > 2) facing += glm::cross(outline[outline.size() - 2], outline.back());
    }
    std::vector<uint32_t> vertices;
    for (Corner& corner : corners) {
      if (corner.normal == kNone)
        corner.group = group > 0 ? SideOf(corner.position, group, facing) : group;
      const uint32_t next = run->vertices.size();
      vertices.push_back(corner.group < 0 ? next
                                          : run->numbers.try_emplace(corner, next).first->second);
      if (vertices.back() == next) run->vertices.push_back(corner);
    }
    if (topology == Topology::kTriangles) {
      const size_t first = run->indices.size();
      for (const uint32_t i : Triangulate(outline, work_)) run->indices.push_back(vertices[i]);
      AddNormals(*run, first);
      if (work_ < words.size())
        Warn(model_, "its concave faces have too many corners, and some are drawn wrong");
      return absl::OkStatus();
    }
    const auto each = static_cast<size_t>(topology);
    for (size_t i = 0; i + each <= vertices.size(); ++i)
      run->indices.insert(run->indices.end(), &vertices[i], &vertices[i] + each);
    return absl::OkStatus();
  }

  // The normals of faces that are back to back would cancel, so a group has two sides.
  int64_t SideOf(uint32_t position, int64_t group, const glm::vec3& facing) const {
    const auto front = smooth_normals_.find(std::pair(position, 2 * group));
    const bool back =
        front != smooth_normals_.end() &&
        glm::dot(front->second, facing) < -0.5F * glm::length(front->second) * glm::length(facing);
    return 2 * group + (back ? 1 : 0);
  }

  size_t ComponentOf(size_t parent, const std::string& name) {
    if (name.empty()) return parent;
    const auto [found, is_new] = parts_.try_emplace({parent, name}, model_.parts.size());
    if (is_new) model_.parts.push_back({.name = name, .parent = parent});
    return found->second;
  }

  absl::StatusOr<Run*> RunOf(Topology topology) {
    Run* run = &runs_[{ComponentOf(ComponentOf(0, object_), group_), material_, topology}];
    RETURN_IF_ERROR(
        CheckLimit(services_.limits, &Limits::max_model_parts, runs_.size(), "parts in the model"));
    return run;
  }

  // Faces of a smoothing group share a normal wherever they meet, though their materials or texture
  // coordinates part.
  glm::vec3& NormalOf(Run& run, uint32_t vertex) {
    const Corner& corner = run.vertices[vertex];
    if (corner.normal != kNone) return normals_[corner.normal];
    return corner.group > 0
               ? smooth_normals_.try_emplace({corner.position, corner.group}, 0).first->second
               : run.normals[vertex];
  }

  // For the triangles from the index `first` on.
  void AddNormals(Run& run, size_t first) {
    run.normals.resize(run.vertices.size(), glm::vec3(0));
    for (size_t i = first; i < run.indices.size(); i += 3) {
      const auto at = [&](size_t k) {
        return positions_[run.vertices[run.indices[i + k]].position];
      };
      const glm::vec3 face = glm::cross(at(1) - at(0), at(2) - at(0));
      if (glm::any(glm::isnan(face))) continue;
      for (const uint32_t vertex : std::span(&run.indices[i], 3)) {
        if (run.vertices[vertex].normal == kNone) NormalOf(run, vertex) += face;
      }
    }
  }

  glm::vec4 ColorAt(uint32_t position) const {
    if (position >= colors_.size() || colors_[position].r < 0) return glm::vec4(1);
    return LinearFromSrgb(glm::vec4(glm::clamp(colors_[position] / full_color_, 0.0F, 1.0F), 1));
  }

  // It adds none if nothing is left to draw.
  absl::Status AddGeometry(Run run, Topology topology, Primitive& primitive) {
    if (run.vertices.empty()) return absl::OkStatus();
    run.numbers = {};
    LocalOrigin local;
    for (const Corner& corner : run.vertices) local.Add(positions_[corner.position]);
    const glm::dvec3 origin = local.Find();
    primitive.part_from_primitive[3] = glm::dvec4(origin, 1);
    Geometry geometry{.topology = topology};
    ASSIGN_OR_RETURN(geometry.lease, tally_.Reserve({run.vertices.size(), run.indices.size()}));
    for (uint32_t i = 0; i < run.normals.size(); ++i) geometry.normals.push_back(NormalOf(run, i));
    for (const Corner& corner : run.vertices) {
      geometry.positions.emplace_back(positions_[corner.position] - origin);
      if (!uvs_.empty())
        geometry.uvs.push_back(corner.uv == kNone ? glm::vec2(0) : uvs_[corner.uv]);
      if (!colors_.empty()) geometry.colors.push_back(ColorAt(corner.position));
    }
    geometry.indices = std::move(run.indices);
    // The lines at fault have had their warnings.
    Repair(geometry);
    if (geometry.positions.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(primitive.geometry, finisher_.Finish(std::move(geometry), /*flat=*/false,
                                                          primitive.surface->needs_tangents()));
    return absl::OkStatus();
  }

  const ImportServices& services_;
  Model model_;
  Materials materials_;
  MemoryBudget::Account scratch_;
  uint64_t charged_ = 0;
  // For all the file's concave faces. It is about a second's.
  uint64_t work_ = 100'000'000;
  GeometryTally tally_{services_.limits, services_.memory};
  GeometryFinisher finisher_{services_, model_};

  std::vector<glm::dvec3> positions_;
  // The kinds of number and of index that have had a warning.
  std::set<std::string> warned_of_;
  // Negative for a vertex that has none.
  std::vector<glm::vec3> colors_;
  float full_color_ = 1;
  std::vector<glm::vec2> uvs_;
  std::vector<glm::vec3> normals_;
  // By position and smoothing group.
  absl::flat_hash_map<std::pair<uint32_t, int64_t>, glm::vec3> smooth_normals_;

  std::string object_;
  std::string group_;
  std::string material_;
  int64_t smoothing_ = 0;
  int64_t flat_faces_ = 0;
  // By parent and name.
  std::map<std::pair<size_t, std::string>, size_t> parts_;
  // By part and material.
  std::map<std::tuple<size_t, std::string, Topology>, Run> runs_;
};

}  // namespace
}  // namespace obj

absl::StatusOr<Model> ImportObj(const ModelSource& source, const ImportServices& services) {
  return obj::Importer(source, services).Import(source.bytes);
}

}  // namespace scenecast::assets
