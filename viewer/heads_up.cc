#include "viewer/heads_up.h"

#include <imgui.h>

namespace scenecast::viewer {
namespace {

constexpr ImGuiWindowFlags kPlain =
    ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoInputs;

constexpr std::pair<const char*, const char*> kHelp[] = {
    {"Drag, or right stick", "Orbit, or look around"},
    {"Right drag, or Shift and drag", "Pan"},
    {"Wheel, pinch or triggers", "Zoom"},
    {"Click", "Select, or tap a body"},
    {"Drag a body", "Move or throw it; Ctrl lifts it"},
    {"F", "Fly, with W A S D E C or the left stick"},
    {"R", "Return to the scene's camera"},
    {"Tab or F2", "Scenes, nodes and inspector"},
    {"F3, F4", "Quality, colliders"},
    {"F5", "Review: sections, measuring, notes"},
    {"F6", "Sound on or off"},
    {"Z, H, I, U", "Focus, hide, isolate, show all"},
    {"1 to 7", "Standard views"},
    {"O, P", "Overlay, pause"},
    {"F11, F12 or S", "Full screen, screenshot"},
    {"Drop a file", "Add a model or a scene file"},
    {"Escape", "Free the mouse, close, or quit"},
    {"Q or Ctrl+Q", "Quit"}};

}  // namespace

void DrawStatus(const std::string& text, const std::string& hint, float left) {
  ImGui::SetNextWindowPos({left + 8, 8});
  ImGui::SetNextWindowBgAlpha(0.65F);
  ImGui::Begin("status", nullptr, kPlain);
  ImGui::TextUnformatted(text.c_str());
  if (!hint.empty()) ImGui::TextColored({0.75F, 0.75F, 0.75F, 1}, "%s", hint.c_str());
  ImGui::End();
}

void DrawHelp() {
  const ImVec2 size = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos({size.x / 2, size.y / 2}, ImGuiCond_Always, {0.5F, 0.5F});
  ImGui::Begin("help", nullptr, kPlain);
  for (const auto& [input, effect] : kHelp) ImGui::Text("%-31s%s", input, effect);
  ImGui::Separator();
  ImGui::TextDisabled("While an application has your camera, only the F keys are the viewer's.");
  ImGui::End();
}

Color ColorOf(const Member& member) {
  const ImVec4 color = ImColor::HSV(static_cast<float>(member.client % 360) / 360, 0.6F, 1);
  return {color.x, color.y, color.z};
}

void DrawCameras(const std::vector<Member>& members, const Projection& projection,
                 const Placement& placement) {
  ImDrawList& canvas = *ImGui::GetBackgroundDrawList();
  for (const Member& member : members) {
    const Color own = ColorOf(member);
    const ImU32 color = ImColor(own.r, own.g, own.b);
    const auto pointed = member.awareness && member.awareness->pointer
                             ? projection.ToScreen(*member.awareness->pointer)
                             : std::nullopt;
    if (pointed) {
      const glm::vec2 at = placement.PointAt(*pointed);
      canvas.AddCircleFilled({at.x, at.y}, 5, color);
      canvas.AddText({at.x + 8, at.y}, color, member.name.c_str());
    }
    const glm::dvec3 eye = member.camera->position.value_or(glm::dvec3(0));
    const glm::dquat rotation =
        glm::normalize(member.camera->rotation.value_or(glm::dquat(1, 0, 0, 0)));
    const std::optional<glm::dvec3> apex = projection.ToScreen(eye);
    if (!apex || apex->z < 1e-6) continue;
    const auto point = [&](const glm::dvec3& local) {
      // It keeps its size on the screen.
      const glm::vec2 at = placement.PointAt(
          projection.ToScreen(eye + rotation * local * (0.05 * apex->z)).value_or(*apex));
      return ImVec2(at.x, at.y);
    };
    const std::array<ImVec2, 4> corners = {point({-0.7, -0.4, -1}), point({0.7, -0.4, -1}),
                                           point({0.7, 0.4, -1}), point({-0.7, 0.4, -1})};
    for (size_t i = 0; i < corners.size(); ++i) {
      canvas.AddLine(point({0, 0, 0}), corners[i], color, 2);
      canvas.AddLine(corners[i], corners[(i + 1) % corners.size()], color, 2);
    }
    canvas.AddText(point({0, -0.6, 0}), color, member.name.c_str());
  }
}

}  // namespace scenecast::viewer
