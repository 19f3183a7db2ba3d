#include "viewer/inspector.h"

#include <imgui.h>
#include <scenecast/color.h>

namespace scenecast::viewer {
namespace {

constexpr size_t kLongestText = 32 << 10;

bool DragThree(const char* label, glm::dvec3& value, float speed) {
  return ImGui::DragScalarN(label, ImGuiDataType_Double, &value.x, 3, speed, nullptr, nullptr,
                            "%.4g");
}

}  // namespace

void Inspector::Draw(const RemoteScene& scene, const std::string& id, uint64_t revision) {
  const Subject subject(scene.name(), id);
  if (subject != subject_) {
    node_.reset();
    text_edited_ = false;
  }
  // What is being typed or dragged must not jump.
  if (subject != subject_ || (revision != revision_ && !ImGui::IsAnyItemActive())) {
    subject_ = subject;
    revision_ = revision;
    Load(scene, subject);
  }
  ImGui::TextUnformatted(id.c_str());
  if (!node_) return;
  DrawFields(scene);
  if (ImGui::Button("Delete")) Commit(scene, "delete " + id, Edit().DeleteSubtree(id));
  if (!text_.empty()) DrawText(scene);
}

void Inspector::Load(const RemoteScene& scene, const Subject& subject) {
  worker_.Post("inspect", [this, scene, subject]() -> Worker::Sequel {
    absl::StatusOr<Snapshot> read = scene.Read({.ids = {subject.second}});
    if (!read.ok() || read->scene.nodes.empty()) return nullptr;
    std::string text = FormatScene({.nodes = read->scene.nodes});
    text.resize(text.size() < kLongestText / 2 ? kLongestText : 0);
    return [this, subject, text, node = read->scene.nodes.begin()->second] {
      if (subject != subject_) return;
      if (!node_ || node_->rotation != node.rotation)
        angles_ = glm::degrees(glm::eulerAngles(
                      glm::normalize(node.rotation.value_or(glm::dquat(1, 0, 0, 0))))) +
                  0.0;
      node_ = node;
      if (!text_edited_) text_ = text;
    };
  });
}

void Inspector::DrawFields(const RemoteScene& scene) {
  const auto write = [&](const char* field, const Node& patch) {
    Commit(scene, field + subject_.second, Edit().UpdateNode(subject_.second, patch));
  };
  if (glm::dvec3 position = node_->position.value_or(glm::dvec3(0));
      DragThree("position", position, 0.02F))
    write("position", {.position = node_->position = position});
  if (DragThree("degrees", angles_, 0.5F))
    write("rotation", {.rotation = node_->rotation = glm::dquat(glm::radians(angles_))});
  if (glm::dvec3 scale = node_->scale.value_or(glm::dvec3(1)); DragThree("scale", scale, 0.01F))
    write("scale", {.scale = node_->scale = scale});
  Color tint = node_->tint.value_or(Rgb(0xffffff));
  if (glm::vec4 rgba(tint.r, tint.g, tint.b, tint.a.value_or(1));
      ImGui::ColorEdit4("tint", &rgba.x))
    write("tint", {.tint = node_->tint = Color{rgba.r, rgba.g, rgba.b, rgba.a}});
  if (bool visible = node_->visible.value_or(true); ImGui::Checkbox("visible", &visible))
    write("visible", {.visible = node_->visible = visible});
  ImGui::SameLine();
}

void Inspector::DrawText(const RemoteScene& scene) {
  ImGui::SameLine();
  if (ImGui::Button("Apply text")) {
    text_edited_ = false;
    worker_.Post("apply", [this, scene, text = text_.substr(0, text_.find('\0'))] {
      const absl::StatusOr<SceneFile> file = SceneFile::Parse(text, "text");
      return Report(file.ok() ? scene.Apply(*file).status() : file.status());
    });
  }
  text_edited_ |= ImGui::InputTextMultiline(
      "##text", text_.data(), text_.size(),
      {-1, std::max(ImGui::GetContentRegionAvail().y, 6 * ImGui::GetFontSize())});
}

void Inspector::Commit(const RemoteScene& scene, const std::string& name, const Edit& edit) {
  worker_.Post(name, [this, scene, edit] { return Report(scene.Commit(edit).status()); });
}

Worker::Sequel Inspector::Report(const absl::Status& status) const {
  if (status.ok()) return nullptr;
  return [this, status] { notify_(std::string(status.message())); };
}

}  // namespace scenecast::viewer
