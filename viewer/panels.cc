#include "viewer/panels.h"

#include <imgui.h>

namespace scenecast::viewer {
namespace {

// Below one node, or among those that a search finds.
constexpr size_t kMostListed = 500;
// Each costs a call for every letter that is typed.
constexpr size_t kMostSearchedModels = 16;

void DrawChoices(Session& session) {
  Choices& choices = session.choices;
  if (int quality = static_cast<int>(choices.quality);
      ImGui::Combo("quality", &quality, "as the scene asks\0draft\0balanced\0high\0"))
    choices.quality = static_cast<Quality>(quality);
  ImGui::Checkbox("fly", &choices.fly);
  ImGui::SameLine();
  ImGui::Checkbox("colliders", &choices.colliders);
  ImGui::SameLine();
  ImGui::Checkbox("cameras", &choices.others);
}

}  // namespace

void Panels::DrawBranch(const Outline::Tree& tree, const std::string& parent,
                        const std::set<std::string>& open, Session& session) {
  std::string& selected = session.choices.selected;
  const auto children = tree.children.find(parent);
  if (children == tree.children.end()) return;
  size_t listed = 0;
  for (const std::string& id : children->second) {
    if (++listed > kMostListed && id != selected && !open.contains(id)) continue;
    if (open.contains(id) && id != selected) ImGui::SetNextItemOpen(true);
    const uint64_t model = tree.nodes.at(id).model;
    const ImGuiTreeNodeFlags flags =
        ImGuiTreeNodeFlags_OpenOnArrow | ImGuiTreeNodeFlags_SpanAvailWidth |
        (tree.children.contains(id) || model != 0 ? 0 : ImGuiTreeNodeFlags_Leaf) |
        (id == selected ? ImGuiTreeNodeFlags_Selected : 0);
    const bool unfolded = ImGui::TreeNodeEx(id.c_str(), flags, "%s", id.c_str());
    if (id == selected && open.contains(id) && !ImGui::IsItemVisible()) ImGui::SetScrollHereY();
    if (ImGui::IsItemClicked() && !ImGui::IsItemToggledOpen()) selected = id;
    if (!unfolded) continue;
    DrawBranch(tree, id, open, session);
    if (model != 0) parts_.Draw(session.scene(), id, model, "", selected);
    ImGui::TreePop();
  }
  if (listed > kMostListed)
    ImGui::TextDisabled("and %zu more; search for them", listed - kMostListed);
}

void Panels::Show(const RemoteScene& scene) {
  outline_.emplace(scene, Window::Wake);
  revealed_.clear();
  parts_.Clear();
}

std::optional<std::string> Panels::Draw(Session& session, float width) {
  const ImVec2 size = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos({size.x - width, 0});
  ImGui::SetNextWindowSize({width, size.y});
  ImGui::Begin("panels", nullptr,
               ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove);
  std::optional<std::string> chosen = DrawScenes(session);
  DrawChoices(session);
  if (ImGui::Button("Undo")) inspector_.Commit(session.scene(), "undo", Edit().Undo());
  ImGui::SameLine();
  if (ImGui::Button("Redo")) inspector_.Commit(session.scene(), "redo", Edit().Redo());
  ImGui::SameLine();
  ImGui::SetNextItemWidth(-1);
  ImGui::InputTextWithHint("##search", "search", search_.data(), search_.size());
  outline_->Read([&](const Outline::Tree& tree) {
    ImGui::BeginChild("nodes", {0, 0.3F * size.y}, true);
    DrawNodes(tree, session);
    const std::string selected = session.choices.selected_node();
    ImGui::EndChild();
    if (const auto found = tree.nodes.find(selected); found != tree.nodes.end())
      inspector_.Draw(session.scene(), selected, found->second.revision);
  });
  ImGui::End();
  return chosen;
}

std::optional<std::string> Panels::DrawScenes(const Session& session) {
  if (!ImGui::BeginCombo("scene", session.scene().name().c_str())) return std::nullopt;
  if (ImGui::IsWindowAppearing()) {
    worker_.Post("scenes", [this]() -> Worker::Sequel {
      std::vector<std::string> names;
      for (const SceneInfo& info : client_.ListScenes().value_or(std::vector<SceneInfo>()))
        names.push_back(info.name);
      return [this, names] { scenes_ = names; };
    });
  }
  std::optional<std::string> chosen;
  for (const std::string& name : scenes_) {
    if (ImGui::Selectable(name.c_str(), name == session.scene().name())) chosen = name;
  }
  ImGui::EndCombo();
  return chosen;
}

void Panels::DrawNodes(const Outline::Tree& tree, Session& session) {
  std::string& selected = session.choices.selected;
  if (search_[0] != '\0') {
    size_t listed = 0;
    size_t models = 0;
    for (const auto& [id, entry] : tree.nodes) {
      if (entry.model != 0 && ++models <= kMostSearchedModels)
        parts_.Draw(session.scene(), id, entry.model, search_.data(), selected);
      if (id.find(search_.data()) == std::string::npos) continue;
      if (++listed > kMostListed) return;
      if (ImGui::Selectable(id.c_str(), id == selected)) selected = id;
    }
    return;
  }
  std::set<std::string> open;
  if (selected != revealed_ && tree.nodes.contains(session.choices.selected_node())) {
    revealed_ = selected;
    for (auto node = tree.nodes.find(session.choices.selected_node()); node != tree.nodes.end();
         node = tree.nodes.find(node->second.parent))
      open.insert(node->first);
  }
  DrawBranch(tree, "", open, session);
}

}  // namespace scenecast::viewer
