#include "server/replica/overrides.h"

#include "server/base/call/call_scope.h"
#include "server/components/animation/poser.h"
#include "server/components/drawables/part_checks.h"
#include "server/components/parts/part_filter.h"
#include "server/components/record_builder.h"
#include "server/model/values.h"
#include "wire/status/spelling.h"
#include "wire/status/status_macros.h"

namespace scenecast::scene {
namespace {

std::string EntryField(const std::string& key) {
  return fmt::format("nodes[{}]", wire::Quoted(key));
}

Override OverrideOf(const v1::NodeOverride& change) {
  Override compiled;
  if (change.has_visible()) compiled.visible = change.visible();
  if (change.has_material()) compiled.material = change.material();
  if (change.has_highlight()) compiled.highlight = ToLinear(change.highlight());
  if (change.has_tint()) compiled.tint = ToLinear(change.tint());
  if (change.has_opacity()) compiled.opacity = change.opacity();
  if (change.has_ghost()) compiled.ghost = change.ghost();
  if (change.has_isolate()) compiled.isolate = change.isolate();
  return compiled;
}

// One that is given, and is for a whole model. Null for none.
const char* ModelFieldOf(const v1::NodeOverride& change) {
  if (!change.variant().empty()) return "variant";
  if (change.explode() > 0) return "explode";
  return change.materials().empty() ? nullptr : "materials";
}

absl::Status CheckSuitsAPart(const v1::NodeOverride& change) {
  const char* field = ModelFieldOf(change);
  if (field == nullptr) return absl::OkStatus();
  return wire::FieldError(v1::REASON_INVALID_VALUE, field,
                          "is set for a part; it is for the whole node");
}

}  // namespace

absl::StatusOr<ShotOverrides> CompileOverrides(const v1::Shot& shot) {
  ShotOverrides overrides;
  for (int i = 0; i < shot.parts_size(); ++i) {
    const v1::PartRule& rule = shot.parts(i);
    const std::string field = fmt::format("parts[{}]", i);
    if (rule.node().empty()) return Required(field + ".node");
    if (!rule.has_apply()) return Required(field + ".apply");
    RETURN_IF_ERROR(wire::InField(field + ".where", CheckFilterSize(rule.where())));
    RETURN_IF_ERROR(wire::InField(field + ".apply", CheckSuitsAPart(rule.apply())));
    overrides[rule.node()].rules.emplace_back(rule.where(), OverrideOf(rule.apply()));
  }
  for (const auto& [key, change] : shot.nodes()) {
    const NodeOrPart target(key);
    NodeOverrides& node = overrides[target.node];
    if (target.part) {
      if (const absl::Status suits = CheckSuitsAPart(change); !suits.ok())
        return wire::InField(EntryField(key), suits);
      node.named.emplace_back(*target.part, OverrideOf(change));
      continue;
    }
    node.own = OverrideOf(change);
    if (change.has_variant()) node.variant = change.variant();
    node.explode = change.explode();
    node.materials = change.materials();
  }
  return overrides;
}

absl::Status OverrideChecker::CheckFieldsOf(const v1::NodeOverride& change,
                                            const Record& node) const {
  if (!change.material().empty()) {
    RETURN_IF_ERROR(scene_.Require("material", {Kind::kMaterial, change.material()}).status());
    if (node.Find<Drawable>() == nullptr && !node.HasComponent("trail")) {
      return wire::FieldError(v1::REASON_MISSING_COMPONENT, "material",
                              "is set, but the node has no mesh, model, billboard, decal or trail");
    }
  }
  const char* field = ModelFieldOf(change);
  if (field == nullptr) return absl::OkStatus();
  if (!node.HasComponent("model"))
    return wire::FieldError(v1::REASON_MISSING_COMPONENT, field,
                            "is set, but the node has no model");
  const Drawable& body = *BodyOf(node);
  RETURN_IF_ERROR(CheckVariant(*body.model, change.variant()));
  return ModelMaterials::Build(*body.model, change.materials(), body.materials.get(), cache_)
      .status();
}

absl::Status OverrideChecker::CheckPartShows(const std::string& field, const Record& node,
                                             const std::string& name) const {
  const Drawable* body = BodyOf(node);
  if (!visitor_ || body == nullptr) return CheckPart(field, node, name);
  if (FindPart(node, name) != nullptr && PartAt(node, name, 0).visible) return absl::OkStatus();
  wire::NearestName nearest(name);
  const std::vector<PosedPart> parts = Poser(node, *body, 0).All();
  for (size_t i = 1; i < parts.size(); ++i) {
    if (parts[i].visible) nearest.Consider(body->model->parts[i].name);
  }
  return NoSuchPart(field, name, "part", nearest);
}

bool OverrideChecker::Exists(const std::string& key) const {
  const NodeOrPart target(key);
  const RecordRef node = scene_.find({Kind::kNode, target.node});
  return node != nullptr &&
         (!target.part || (FindPart(*node, *target.part) != nullptr &&
                           (!visitor_ || PartAt(*node, *target.part, 0).visible)));
}

absl::Status OverrideChecker::CheckEntry(const std::string& key,
                                         const v1::NodeOverride& change) const {
  const NodeOrPart target(key);
  ASSIGN_OR_RETURN(const RecordRef node, scene_.Require("nodes", {Kind::kNode, target.node}));
  if (target.part) RETURN_IF_ERROR(CheckPartShows("nodes", *node, *target.part));
  const absl::Status status = CheckFieldsOf(change, *node);
  return status.ok() ? status : wire::InField(EntryField(key), status);
}

absl::Status OverrideChecker::CheckRule(int number, const v1::PartRule& rule) const {
  const std::string field = fmt::format("parts[{}]", number);
  RETURN_IF_ERROR(CheckCancelled());
  ASSIGN_OR_RETURN(const RecordRef node,
                   scene_.Require(field + ".node", {Kind::kNode, rule.node()}, "model"));
  RETURN_IF_ERROR(wire::InField(field + ".apply", CheckFieldsOf(rule.apply(), *node)));
  if (!visitor_)
    return wire::InField(field + ".where", CheckChoosesAny(*BodyOf(*node)->model, rule.where()));
  // Whether a pattern matches would spell out the names of hidden parts.
  for (const std::string& name : rule.where().names())
    RETURN_IF_ERROR(CheckPartShows(field + ".where.names", *node, name));
  return absl::OkStatus();
}

absl::Status OverrideChecker::CheckMaterial(const std::string& id,
                                            const v1::Material& patch) const {
  ASSIGN_OR_RETURN(const RecordRef material, scene_.Require("materials", {Kind::kMaterial, id}));
  return wire::InField(fmt::format("materials[{}]", wire::Quoted(id)),
                       PatchedMaterial(*material, patch, cache_).status());
}

absl::StatusOr<RecordRef> PatchedMaterial(const Record& material, const v1::Material& patch,
                                          assets::AssetCache& cache) {
  return BuildRecord(&material, {.patch = patch}, cache);
}

}  // namespace scenecast::scene
