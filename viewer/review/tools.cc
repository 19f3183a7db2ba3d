#include "viewer/review/tools.h"

#include <fmt/format.h>
#include <imgui.h>

namespace scenecast::viewer {
namespace {

ImVec2 ToImGui(const glm::vec2& point) { return {point.x, point.y}; }

std::string MeasurementOf(std::span<const glm::dvec3> points) {
  std::string text = fmt::format("{:.4f} m", glm::distance(points[0], points[1]));
  if (points.size() > 2)
    text += fmt::format(", {:.4f} m, {:.2f} degrees", glm::distance(points[1], points[2]),
                        AngleDegrees(points[0], points[1], points[2]));
  return text;
}

}  // namespace

void Tools::Choose(Tool tool) {
  tool_ = tool;
  points_.clear();
  hovered_ = {};
  pin.reset();
}

std::optional<Handles> Tools::HandlesIn(const Session& session) const {
  if (!subject_ || tool_ < Tool::kMove || tool_ > Tool::kScale) return std::nullopt;
  const auto mode =
      static_cast<HandleMode>(static_cast<int>(tool_) - static_cast<int>(Tool::kMove));
  return Handles(*subject_, mode, session.info().projection(),
                 std::max(60.0, session.info().height / 9.0));
}

void Tools::LoadSubject(const Session& session) {
  const auto& overrides = session.choices.look.nodes;
  const auto found = overrides.find(session.choices.selected_node());
  const double explode = found == overrides.end() ? 0 : found->second.explode.value_or(0);
  const std::pair wanted(session.choices.selected,
                         std::pair(session.info().position.revision, explode));
  if (wanted.first != loaded_.first) subject_.reset();
  if (drag_ || tool_ < Tool::kMove || tool_ > Tool::kScale ||
      std::exchange(loaded_, wanted) == wanted || wanted.first.empty())
    return;
  worker_.Post("subject",
               [this, scene = session.scene(), name = wanted.first, explode]() -> Worker::Sequel {
                 return [this, name, read = Movable::Read(scene, name, explode)] {
                   if (name == loaded_.first && !drag_)
                     subject_ = read.ok() ? std::optional(*read) : std::nullopt;
                 };
               });
}

void Tools::Post(const std::string& name, const std::function<absl::Status()>& commit) {
  worker_.Post(fmt::format("{} {}", name, drags_), [this, commit]() -> Worker::Sequel {
    return [this, status = commit()] {
      if (status.ok()) return;
      notify_(std::string(status.message()));
      drag_.reset();
      loaded_ = {};
    };
  });
}

bool Tools::TakePointer(Session& session, const PointerInput& pointer) {
  pixel_ = *pointer.pixel;
  if (tool_ == Tool::kMeasure && pointer.phase == PointerPhase::kMove)
    session.Pick("hover", pixel_, /*snap=*/true, [this](const Hit& hit) { hovered_ = hit; });
  if (!drag_) {
    const std::optional<Handles> handles =
        pointer.phase == PointerPhase::kDown && pointer.button == 0 ? HandlesIn(session)
                                                                    : std::nullopt;
    const std::optional<int> handle = handles ? handles->HandleAt(pixel_) : std::nullopt;
    if (!handle) return false;
    ++drags_;
    drag_ = {*handles, *handle, pixel_, std::make_shared<HandleDrag>(session.scene(), *subject_)};
    return true;
  }
  subject_ = drag_->handles.Dragged(drag_->handle, drag_->from, pixel_);
  Post("drag", [commits = drag_->commits, moved = *subject_] { return commits->MoveTo(moved); });
  if (pointer.phase == PointerPhase::kUp || pointer.phase == PointerPhase::kCancel)
    Post("drop",
         [commits = std::exchange(drag_, std::nullopt)->commits] { return commits->End(); });
  return true;
}

bool Tools::TakeClick(Session& session, const Touch& click) {
  if (tool_ == Tool::kNote && click.hit && click.hit->point) pin = click.hit;
  if (tool_ == Tool::kMeasure) {
    if (points_.size() == 3) points_.clear();
    session.Pick(fmt::format("point {}", ++drags_), pixel_, /*snap=*/true, [this](const Hit& hit) {
      if (hit.point && points_.size() < 3) points_.push_back(*hit.point);
      if (hit.point && points_.size() > 1) notify_(MeasurementOf(points_));
    });
  }
  return tool_ == Tool::kNote || tool_ == Tool::kMeasure;
}

void Tools::DrawMeasurement(const Projection& projection, const Placement& placement) const {
  constexpr ImU32 kColor = IM_COL32(255, 60, 160, 255);
  ImDrawList& canvas = *ImGui::GetBackgroundDrawList();
  const auto on_screen = [&](const glm::dvec3& point) {
    const std::optional<glm::dvec3> pixel = projection.ToScreen(point);
    return pixel ? std::optional(ToImGui(placement.PointAt(*pixel))) : std::nullopt;
  };
  std::optional<ImVec2> last;
  for (const glm::dvec3& point : points_) {
    const std::optional<ImVec2> at = on_screen(point);
    if (at) canvas.AddCircleFilled(*at, 4, kColor);
    if (at && last) canvas.AddLine(*last, *at, kColor, 2);
    last = at;
  }
  if (last && points_.size() > 1) {
    const std::string text = MeasurementOf(points_);
    const ImVec2 size = ImGui::CalcTextSize(text.c_str());
    canvas.AddRectFilled({last->x + 8, last->y + 6}, {last->x + 16 + size.x, last->y + 10 + size.y},
                         IM_COL32(0, 0, 0, 200));
    canvas.AddText({last->x + 12, last->y + 8}, IM_COL32_WHITE, text.c_str());
  }
  const Hit& marked = pin ? *pin : hovered_;
  // A square for a vertex, a triangle for an edge, and else a circle.
  const int sides = marked.snap == Snap::kEdge ? 3 : 16;
  if (const auto at = marked.point ? on_screen(*marked.point) : std::nullopt)
    canvas.AddNgon(*at, 7, kColor, marked.snap == Snap::kVertex ? 4 : sides, 2);
}

void Tools::Draw(Session& session, const Placement& placement) {
  constexpr std::array kColors = {IM_COL32(240, 70, 70, 255), IM_COL32(80, 210, 80, 255),
                                  IM_COL32(70, 130, 255, 255), IM_COL32_WHITE};
  LoadSubject(session);
  DrawMeasurement(session.info().projection(), placement);
  const std::optional<Handles> handles = HandlesIn(session);
  ImDrawList& canvas = *ImGui::GetBackgroundDrawList();
  for (int i = 0; handles && i <= Handles::kUniform; ++i) {
    std::vector<ImVec2> line;
    for (const glm::dvec2& pixel : handles->lines().at(i))
      line.push_back(ToImGui(placement.PointAt(pixel)));
    const bool active = (drag_ ? drag_->handle : handles->HandleAt(pixel_)) == i;
    canvas.AddPolyline(line.data(), static_cast<int>(line.size()), kColors.at(i), 0,
                       active ? 5 : 3);
    if (line.size() == 2)
      canvas.AddNgonFilled(line[1], 7, kColors.at(i), tool_ == Tool::kScale ? 4 : 12);
  }
}

}  // namespace scenecast::viewer
