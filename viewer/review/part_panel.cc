#include "viewer/review/part_panel.h"

#include <imgui.h>

namespace scenecast::viewer {

PartFilter FilterOf(const std::string& text) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos) return {.pattern = text};
  return {.properties = {{text.substr(0, equals), text.substr(equals + 1)}}};
}

void PartPanel::Load(const Session& session) {
  const Choices& choices = session.choices;
  const std::array<std::string, 3> wanted = {session.scene().name(), choices.selected,
                                             filter_.data()};
  if (std::exchange(loaded_, wanted) == wanted) return;
  PartQuery query{.max_parts = 0};
  if (!wanted[2].empty()) {
    query.where = FilterOf(wanted[2]);
  } else if (const std::string node = choices.selected_node(); node != choices.selected) {
    query = {.where = PartFilter{{choices.selected.substr(node.size() + 1)}}};
  }
  worker_.Post(
      "part",
      [this, scene = session.scene(), node = choices.selected_node(), query]() -> Worker::Sequel {
        std::vector<std::string> materials;
        for (const auto& entry : scene.Read({.ids = {node}}).value_or(Snapshot()).scene.materials)
          materials.push_back(entry.first);
        return [this, materials, info = scene.DescribeModel(node, query)] {
          info_ = info.value_or(ModelInfo());
          problem_ = std::string(info.status().message());
          scene_materials_ = materials;
        };
      });
}

NodeOverride& PartPanel::Target(Choices& choices) const {
  if (filter_[0] == '\0') return choices.look.nodes[choices.selected];
  std::vector<PartRule>& rules = choices.look.parts;
  const PartRule wanted{choices.selected_node(), FilterOf(filter_.data()), NodeOverride()};
  if (rules.empty() || rules.back().node != wanted.node || rules.back().where != wanted.where)
    rules.push_back(wanted);
  return *rules.back().apply;
}

void PartPanel::DrawOverrides(Choices& choices) {
  if (ImGui::Button("Hide")) Target(choices).visible = false;
  ImGui::SameLine();
  if (ImGui::Button("Isolate")) Target(choices).isolate = true;
  ImGui::SameLine();
  if (ImGui::Button("Ghost")) Target(choices).ghost = true;
  ImGui::SameLine();
  if (ImGui::Button("Highlight")) Target(choices).highlight = Rgb(0x30c0ff);
  ImGui::ColorEdit3("##tint", &tint_.x, ImGuiColorEditFlags_NoInputs);
  ImGui::SameLine();
  if (ImGui::Button("Tint")) Target(choices).tint = Color{tint_.r, tint_.g, tint_.b};
  ImGui::SameLine();
  ImGui::SetNextItemWidth(-1);
  if (!ImGui::BeginCombo("##material", "material")) return;
  for (const std::string& id : scene_materials_) {
    if (ImGui::Selectable(id.c_str())) Target(choices).material = id;
  }
  ImGui::EndCombo();
}

void PartPanel::DrawMaterials(Session& session, Inspector& inspector) {
  if (info_.materials.empty() || !ImGui::TreeNode("The model's materials")) return;
  const std::string node = session.choices.selected_node();
  ImGui::ColorEdit3("colour to give", &paint_.x, ImGuiColorEditFlags_NoInputs);
  const Material patch{.base_color = Color{paint_.r, paint_.g, paint_.b}};
  for (const std::string& name : info_.materials) {
    ImGui::PushID(name.c_str());
    if (ImGui::SmallButton("for me")) session.choices.look.nodes[node].materials[name] = patch;
    ImGui::SameLine();
    if (ImGui::SmallButton("for all"))
      inspector.Commit(session.scene(), "paint " + name,
                       Edit().UpdateNode(node, {.model = Model{.materials = {{name, patch}}}}));
    ImGui::SameLine();
    ImGui::TextUnformatted(name.c_str());
    ImGui::PopID();
  }
  ImGui::TreePop();
}

void PartPanel::DrawSceneEdits(const Session& session, Inspector& inspector) {
  if (!ImGui::TreeNode("Edit the part, for all")) return;
  const std::string node = session.choices.selected_node();
  const std::string& part = info_.parts[0].name;
  const auto commit = [&](const Edit& edit) {
    inspector.Commit(session.scene(), "part " + part, edit);
  };
  if (ImGui::Button("Give it the tint"))
    commit(Edit().SetPart(node, part, {.tint = Color{tint_.r, tint_.g, tint_.b}}));
  ImGui::SameLine();
  if (ImGui::Button("Reset")) commit(Edit().ResetPart(node, part));
  ImGui::SliderFloat("opacity", &opacity_, 0, 1, "%.2f", ImGuiSliderFlags_AlwaysClamp);
  if (ImGui::IsItemDeactivatedAfterEdit())
    commit(Edit().SetPart(node, part, {.opacity = opacity_}));
  ImGui::TreePop();
}

void PartPanel::Draw(Session& session, Inspector& inspector) {
  Choices& choices = session.choices;
  if (choices.selected.empty()) return ImGui::TextDisabled("Click something to select it.");
  Load(session);
  ImGui::TextUnformatted(choices.selected.c_str());
  ImGui::SetNextItemWidth(-1);
  ImGui::InputTextWithHint("##filter", "or parts: pipe-* or storey=3", filter_.data(),
                           filter_.size());
  if (filter_[0] != '\0')
    problem_.empty() ? ImGui::Text("%u parts", info_.part_count)
                     : ImGui::TextWrapped("%s", problem_.c_str());
  DrawOverrides(choices);
  if (!info_.materials.empty() || info_.part_count > 1) {
    const auto entry = choices.look.nodes.find(choices.selected_node());
    float explode = entry == choices.look.nodes.end() ? 0 : entry->second.explode.value_or(0);
    if (ImGui::SliderFloat("explode", &explode, 0, 2, "%.2f", ImGuiSliderFlags_AlwaysClamp))
      choices.look.nodes[choices.selected_node()].explode = explode;
  }
  DrawMaterials(session, inspector);
  if (info_.parts.empty()) return;
  DrawSceneEdits(session, inspector);
  for (const auto& [name, value] : info_.parts[0].properties)
    ImGui::TextWrapped("%s: %s", name.c_str(), value.c_str());
}

}  // namespace scenecast::viewer
