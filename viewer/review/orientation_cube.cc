#include "viewer/review/orientation_cube.h"

#include <imgui.h>

namespace scenecast::viewer {

std::optional<Side> DrawOrientationCube(const FrameInfo& frame, float size) {
  struct Face {
    Side side;
    const char* name;
    glm::vec3 normal;
  };
  constexpr std::array<Face, 6> kFaces = {{{Side::kFront, "front", {0, 0, 1}},
                                           {Side::kBack, "back", {0, 0, -1}},
                                           {Side::kLeft, "left", {-1, 0, 0}},
                                           {Side::kRight, "right", {1, 0, 0}},
                                           {Side::kTop, "top", {0, 1, 0}},
                                           {Side::kBottom, "bottom", {0, -1, 0}}}};
  const glm::vec2 middle =
      glm::vec2(ImGui::GetCursorScreenPos().x, ImGui::GetCursorScreenPos().y) + size / 2;
  const bool clicked = ImGui::InvisibleButton("cube", {size, size});
  glm::mat3 axes(frame.world_from_camera);
  if (frame.up == UpAxis::kZ) axes = glm::mat3(1, 0, 0, 0, 0, -1, 0, 1, 0) * axes;
  const auto flat = [&](const glm::vec3& way) {
    return glm::vec2(way * axes) * glm::vec2(0.28F, -0.28F) * size;
  };
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  std::optional<Side> chosen;
  for (const Face& face : kFaces) {
    const float facing = glm::dot(face.normal, axes[2]);
    if (facing < 0.02F) continue;
    const glm::vec2 center = middle + flat(face.normal);
    const glm::vec3 along(face.normal.y, face.normal.z, face.normal.x);
    const glm::mat2 sides(flat(glm::cross(face.normal, along)), flat(along));
    const glm::vec2 mouse =
        glm::inverse(sides) * (glm::vec2(ImGui::GetMousePos().x, ImGui::GetMousePos().y) - center);
    const bool hovered =
        ImGui::IsItemHovered() && glm::all(glm::lessThan(glm::abs(mouse), glm::vec2(1)));
    if (hovered && clicked) chosen = face.side;
    const auto corner = [&](float x, float y) {
      const glm::vec2 at = center + sides * glm::vec2(x, y);
      return ImVec2(at.x, at.y);
    };
    canvas.AddQuadFilled(
        corner(-1, -1), corner(1, -1), corner(1, 1), corner(-1, 1),
        hovered ? ImColor(0.5F, 0.7F, 1.0F) : ImColor::HSV(0, 0, 0.55F + 0.4F * facing));
    const ImVec2 text = ImGui::CalcTextSize(face.name);
    if (facing > 0.4F)
      canvas.AddText({center.x - text.x / 2, center.y - text.y / 2}, IM_COL32_BLACK, face.name);
  }
  return chosen;
}

}  // namespace scenecast::viewer
