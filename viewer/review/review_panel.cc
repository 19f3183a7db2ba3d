#include "viewer/review/review_panel.h"

#include <random>

#include <fmt/format.h>
#include <imgui.h>

#include "viewer/review/orientation_cube.h"

namespace scenecast::viewer {
namespace {

constexpr std::array kAxisNames = {"X", "Y", "Z"};

void DrawStyle(SavedViewpoint& look) {
  Style style = look.style.value_or(Style());
  int shading = std::max(static_cast<int>(style.shading), 1) - 1;
  bool changed = ImGui::Combo("shading", &shading, "shaded\0wireframe\0x-ray\0");
  style.shading = static_cast<Shading>(shading + 1);
  changed |= ImGui::Checkbox("edges", &style.edges);
  ImGui::SameLine();
  changed |= ImGui::Checkbox("outlines", &style.outlines);
  ImGui::SameLine();
  ImGui::Checkbox("ghost rest", &look.ghost_others);
  if (changed) look.style = style;
}

// False if it is to be removed.
bool DrawSectionRow(Section& section, const glm::dvec3& low, const glm::dvec3& high) {
  const bool removed = ImGui::SmallButton("x");
  ImGui::SameLine();
  if (ImGui::SmallButton("flip")) section.normal = -*section.normal;
  ImGui::SameLine();
  const glm::dvec3 normal = glm::normalize(*section.normal);
  const double reach = glm::dot(glm::abs(normal), high - low) / 2;
  const glm::dvec2 ends = glm::dot(normal, low + high) / 2 + glm::dvec2(-reach, reach);
  double offset = glm::dot(normal, section.point.value_or(glm::dvec3(0)));
  ImGui::SetNextItemWidth(-1);
  if (ImGui::SliderScalar("##offset", ImGuiDataType_Double, &offset, &ends.x, &ends.y, "%.4g m"))
    section.point = normal * offset;
  return !removed;
}

std::string TitleOf(const std::string& id, const Node& node) {
  if (!node.note) return node.viewpoint->title.empty() ? id : node.viewpoint->title;
  return fmt::format("{}{} ({})", node.note->orphaned == true ? "[its part is gone] " : "",
                     node.note->text.value_or(""), node.note->author.value_or(id));
}

void GoTo(const Node& node, Session& session) {
  if (node.note && node.note->orphaned != true)
    session.choices.selected = node.note->target.value_or("");
  if (!node.viewpoint) return session.Focus();
  session.choices.first_viewpoint.clear();
  session.choices.look = *node.viewpoint;
  if (node.viewpoint->pose) session.Fly(FlightTo(*node.viewpoint->pose));
}

}  // namespace

void ReviewPanel::Show(const RemoteScene& scene) {
  outline_.emplace(scene, Window::Wake);
  worker_.Post("bounds", [this, scene]() -> Worker::Sequel {
    return [this, bounds = scene.GetBounds().value_or(WorldBounds())] {
      const double margin = bounds.min ? glm::distance(*bounds.min, *bounds.max) / 1000 : 1;
      low_ = bounds.min.value_or(glm::dvec3(0)) - margin;
      high_ = bounds.max.value_or(glm::dvec3(0)) + margin;
    };
  });
}

void ReviewPanel::Hide() {
  outline_.reset();
  tools_.Choose(Tool::kSelect);
}

void ReviewPanel::DrawSections(Session& session) {
  SavedViewpoint& look = session.choices.look;
  const glm::dvec3 middle = (low_ + high_) / 2.0;
  for (int axis = 0; axis < 3; ++axis) {
    if (ImGui::Button(fmt::format("+{}", kAxisNames.at(axis)).c_str()) && look.sections.size() < 6)
      look.sections.push_back({middle, glm::dmat3(1)[axis]});
    ImGui::SameLine();
  }
  if (bool boxed = look.section_box.has_value(); ImGui::Checkbox("section box", &boxed))
    look.section_box = boxed ? std::optional(SectionBox{middle, high_ - low_}) : std::nullopt;
  for (size_t i = 0; i < look.sections.size(); ++i) {
    ImGui::PushID(static_cast<int>(i));
    if (!DrawSectionRow(look.sections[i], low_, high_))
      look.sections.erase(look.sections.begin() + static_cast<ptrdiff_t>(i));
    ImGui::PopID();
  }
  if (!look.section_box) return;
  const glm::dvec3 center = look.section_box->center.value_or(glm::dvec3(0));
  glm::dmat2x3 ends(center - *look.section_box->size / 2.0, center + *look.section_box->size / 2.0);
  for (int axis = 0; axis < 3; ++axis) {
    std::array range = {ends[0][axis], ends[1][axis]};
    if (!ImGui::SliderScalarN(kAxisNames.at(axis), ImGuiDataType_Double, range.data(), 2,
                              &low_[axis], &high_[axis], "%.4g") ||
        range[0] >= range[1])
      continue;
    ends[0][axis] = range[0];
    ends[1][axis] = range[1];
    look.section_box->center = (ends[0] + ends[1]) / 2.0;
    look.section_box->size = ends[1] - ends[0];
  }
}

void ReviewPanel::Save(Session& session) {
  Node node{.viewpoint = session.choices.look};
  node.viewpoint->pose = session.Pose();
  if (!parent_.empty()) node.parent = parent_;
  node.viewpoint->title = tools_.pin ? "" : text_.data();
  if (tools_.pin) {
    node.note = NoteAt(*tools_.pin, text_.data());
    node.note->author = author_;
  }
  const std::string id =
      fmt::format("{}-{:08x}", node.note ? "note" : "viewpoint", std::random_device()());
  inspector_.Commit(session.scene(), id, Edit().CreateNode(id, node));
  text_ = {};
  tools_.Choose(Tool::kSelect);
}

void ReviewPanel::DrawSaved(Session& session) {
  ImGui::SetNextItemWidth(-1);
  const bool entered =
      ImGui::InputTextWithHint("##text", tools_.pin ? "the note's text" : "a viewpoint's title",
                               text_.data(), text_.size(), ImGuiInputTextFlags_EnterReturnsTrue);
  if ((ImGui::Button(tools_.pin ? "Add note" : "Save viewpoint") || entered) && text_[0] != '\0')
    Save(session);
  ImGui::SameLine();
  ImGui::Checkbox("show notes", &session.choices.notes);
  outline_->Read([&](const Outline::Tree& tree) {
    for (const auto& [id, node] : tree.reviews) {
      ImGui::PushID(id.c_str());
      if (ImGui::SmallButton("x"))
        inspector_.Commit(session.scene(), "delete " + id, Edit().DeleteSubtree(id));
      ImGui::SameLine();
      if (ImGui::SmallButton("go")) GoTo(node, session);
      ImGui::SameLine();
      ImGui::TextWrapped("%s", TitleOf(id, node).c_str());
      ImGui::PopID();
    }
  });
}

void ReviewPanel::Draw(Session& session, float width) {
  Choices& choices = session.choices;
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize({width, ImGui::GetIO().DisplaySize.y});
  ImGui::Begin("review", nullptr,
               ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove);
  if (const auto side = DrawOrientationCube(session.info(), 0.33F * width))
    session.Fly({.seconds = 0.4, .side = side});
  ImGui::SameLine();
  ImGui::BeginGroup();
  constexpr std::array kTools = {"select", "move", "turn", "scale", "measure", "note"};
  for (int i = 0; i < std::ssize(kTools); ++i) {
    if (i % 2 == 1) ImGui::SameLine(0.3F * width);
    if (ImGui::RadioButton(kTools.at(i), tools_.tool() == static_cast<Tool>(i)))
      tools_.Choose(static_cast<Tool>(i));
  }
  if (ImGui::Button("Focus")) session.Focus();
  ImGui::SameLine();
  if (ImGui::Button("Show all")) choices.ShowAll();
  ImGui::EndGroup();
  DrawStyle(choices.look);
  DrawSections(session);
  ImGui::Separator();
  parts_.Draw(session, inspector_);
  ImGui::Separator();
  DrawSaved(session);
  for (const Member& member : session.others()) {
    ImGui::PushID(static_cast<int>(member.client));
    if (bool follows = choices.following == member.client; ImGui::Checkbox("follow", &follows))
      choices.following = follows ? member.client : 0;
    ImGui::SameLine();
    ImGui::TextUnformatted(member.name.c_str());
    ImGui::PopID();
  }
  ImGui::End();
}

}  // namespace scenecast::viewer
