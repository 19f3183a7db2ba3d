#include "server/transaction/replaced_models.h"

#include "server/components/animation/poser.h"
#include "server/components/record_builder.h"

namespace scenecast::scene {

std::vector<std::string> OutdatedEdits(const Record& node, const v1::Node& patch,
                                       assets::AssetCache& cache) {
  if (!patch.model().has_asset() || !node.HasComponent("model")) return {};
  v1::Node held;
  node.components.front()->WriteTo(held);
  BodyOf(node)->WriteTo(held);
  if (held.parts().empty() && held.joint_positions().empty() && held.model().materials().empty())
    return {};
  v1::Node bare;
  *bare.mutable_model()->mutable_asset() = patch.model().asset();
  const absl::StatusOr<RecordRef> replaced = BuildRecord(nullptr, {.patch = bare}, cache);
  if (!replaced.ok()) return {};
  const assets::Model& model = *BodyOf(**replaced)->model;
  std::vector<std::string> paths;
  const auto add = [&](const char* field, const auto& edits, const auto& patched, const auto& has) {
    for (const auto& entry : edits) {
      if (!patched.contains(entry.first) && !has(entry.first)) paths.push_back(field + entry.first);
    }
  };
  add("parts.", held.parts(), patch.parts(),
      [&](const std::string& name) { return model.parts_by_name.contains(name); });
  add("joint_positions.", held.joint_positions(), patch.joint_positions(),
      [&](const std::string& name) {
        return std::ranges::count(model.joints, name, &assets::Joint::name) > 0;
      });
  add("model.materials.", held.model().materials(), patch.model().materials(),
      [&](const std::string& name) { return model.materials.contains(name); });
  std::ranges::sort(paths);
  return paths;
}

}  // namespace scenecast::scene
