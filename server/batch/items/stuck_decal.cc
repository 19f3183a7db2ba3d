#include "server/batch/items/stuck_decal.h"

#include "server/components/animation/posed_vertex.h"

namespace scenecast::batch {
namespace {

const assets::Bounds kDecalBox{glm::dvec3(-0.502), glm::dvec3(0.502)};

std::vector<scene::PosedPart> PartsAtRest(const assets::Model& model) {
  std::vector<scene::PosedPart> parts(model.parts.size());
  for (size_t i = 0; i < parts.size(); ++i) {
    const assets::ModelPart& part = model.parts[i];
    parts[i].stance = part.rest;
    parts[i].model_from_part = parts[part.parent].model_from_part * part.MatrixAt(part.rest.pose);
  }
  return parts;
}

template <typename Value>
std::vector<Value> Chosen(const std::vector<Value>& values, std::span<const uint32_t> vertices,
                          size_t each = 1) {
  std::vector<Value> chosen;
  for (size_t i = 0; !values.empty() && i < vertices.size() * each; ++i)
    chosen.push_back(values[vertices[i / each] * each + i % each]);
  return chosen;
}

// `places` has each vertex in the box, and what is left of the decal there. Null if none of it
// shows.
assets::GeometryRef PatchOf(const assets::Geometry& whole, std::span<const glm::vec4> places) {
  auto patch = std::make_shared<assets::Geometry>();
  std::vector<uint32_t> vertices;
  absl::flat_hash_map<uint32_t, uint32_t> numbers;
  for (size_t i = 0; i < whole.indices.size(); i += 3) {
    const std::span corners = std::span(whole.indices).subspan(i, 3);
    assets::Bounds bounds;
    for (const uint32_t corner : corners) bounds.Add(glm::vec3(places[corner]));
    if (!bounds.Overlaps(kDecalBox) ||
        std::ranges::none_of(corners, [&](uint32_t corner) { return places[corner].w > 0; }))
      continue;
    for (const uint32_t corner : corners) {
      const auto [number, is_new] = numbers.try_emplace(corner, vertices.size());
      patch->indices.push_back(number->second);
      if (!is_new) continue;
      vertices.push_back(corner);
      patch->uvs.emplace_back(places[corner].x, places[corner].z);
      patch->uvs2.emplace_back(places[corner].y, places[corner].w);
    }
  }
  if (vertices.empty()) return nullptr;
  patch->positions = Chosen(whole.positions, vertices);
  patch->normals = Chosen(whole.normals, vertices);
  patch->tangents = Chosen(whole.tangents, vertices);
  patch->finishes = Chosen(whole.finishes, vertices);
  patch->influences = Chosen(whole.influences, vertices, whole.influences_each());
  for (const assets::MorphTarget& target : whole.morph_targets) {
    patch->morph_targets.push_back({{},
                                    Chosen(target.positions, vertices),
                                    Chosen(target.normals, vertices),
                                    Chosen(target.tangents, vertices),
                                    target.reach});
  }
  for (const glm::vec3& position : patch->positions) patch->bounds.Add(position);
  patch->joint_bounds = whole.joint_bounds;
  patch->sways = whole.sways;
  return patch;
}

}  // namespace

void StuckDecal::Update(const scene::Replica::Node& node, const scene::Decal& decal,
                        uint64_t tick) {
  const scene::Record& parent = *node.parent->record;
  const scene::Drawable* body = parent.HasComponent("instances") ? nullptr : scene::BodyOf(parent);
  if (body == nullptr) {
    *this = {};
    return;
  }
  const assets::Model& model = *body->model;
  const auto& place = node.record->core<scene::Placement>();
  glm::dmat4 parent_from_box =
      scene::PoseAt(*node.record, tick).matrix() * decal.NodeFromModel(*node.record);
  if (const std::optional<std::string>& name = place.traits->parent_part) {
    for (size_t part = model.parts_by_name.at(*name);; part = model.parts[part].parent) {
      parent_from_box = model.parts[part].MatrixAt(model.parts[part].rest.pose) * parent_from_box;
      if (part == 0) break;
    }
  }
  const glm::dmat4 parent_from_model = body->NodeFromModel(parent);
  const glm::dmat4 box_from_model = glm::inverse(parent_from_box) * parent_from_model;
  const glm::vec2 fade(decal.fade_start, decal.fade_end);
  if (model_ == body->model && box_from_model_ == box_from_model && fade_ == fade) return;
  *this = {};
  model_ = body->model;
  box_from_model_ = box_from_model;
  fade_ = fade;
  if (!assets::IsWithinReach(box_from_model)) return;

  const std::vector<scene::PosedPart> parts = PartsAtRest(model);
  const glm::dvec3 up =
      glm::normalize(glm::cross(glm::dvec3(parent_from_box[2]), glm::dvec3(parent_from_box[0]))) *
      glm::sign(glm::determinant(parent_from_box));
  for (size_t number = 0; number < model.primitives.size(); ++number) {
    const assets::Primitive& primitive = model.primitives[number];
    const assets::Geometry& whole = *primitive.geometry;
    assets::Bounds bounds;
    bounds.Add(whole.bounds, box_from_model * primitive.model_from_primitive);
    if (whole.strokes() || (!whole.deforms() && !bounds.Overlaps(kDecalBox))) continue;
    std::vector<glm::vec4> places;
    places.reserve(whole.positions.size());
    for (uint32_t i = 0; i < whole.positions.size(); ++i) {
      const scene::PosedVertex vertex = scene::PoseVertex(model, primitive, parts, i);
      const glm::dvec3 normal =
          glm::dvec3(whole.normals[i]) *
          glm::inverse(glm::dmat3(parent_from_model) * vertex.model_from_mesh);
      const double angle = std::acos(std::clamp(glm::dot(glm::normalize(normal), up), -1.0, 1.0));
      // As decal_surface.glsl has it for a box.
      const double left = 1 - (angle - fade.x - 2e-3) / (fade.y - fade.x + 1e-4);
      places.emplace_back(glm::dvec3(box_from_model * glm::dvec4(vertex.position, 1)),
                          left > 0 ? std::min(left, 1.0) : 0);
    }
    if (assets::GeometryRef patch = PatchOf(whole, places))
      patches_.push_back({number, std::move(patch)});
  }
}

}  // namespace scenecast::batch
