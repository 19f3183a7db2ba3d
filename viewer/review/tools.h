// What the pointer does beside steering: it drags handles, measures, and places notes.
#pragma once

#include "viewer/session.h"

namespace scenecast::viewer {

enum class Tool { kSelect, kMove, kTurn, kScale, kMeasure, kNote };

// For the main thread. It must outlive the sequels that the worker and the session run.
class Tools {
 public:
  Tools(Worker& worker, Notify notify) : worker_(worker), notify_(std::move(notify)) {}

  Tool tool() const { return tool_; }
  void Choose(Tool tool);

  // Each returns whether it has used the event, which then neither steers nor selects.
  bool TakePointer(Session& session, const PointerInput& pointer);
  bool TakeClick(Session& session, const Touch& click);

  // While the Gui draws.
  void Draw(Session& session, const Placement& placement);

  // Where the next note is to go.
  std::optional<Hit> pin;

 private:
  struct Drag {
    Handles handles;
    int handle = 0;
    glm::dvec2 from{0};
    std::shared_ptr<HandleDrag> commits;
  };

  std::optional<Handles> HandlesIn(const Session& session) const;
  void LoadSubject(const Session& session);
  void Post(const std::string& name, const std::function<absl::Status()>& commit);
  void DrawMeasurement(const Projection& projection, const Placement& placement) const;

  Worker& worker_;
  const Notify notify_;
  Tool tool_ = Tool::kSelect;
  glm::dvec2 pixel_{0};
  // The selection that `subject_` was asked for, with the revision and how far it was exploded.
  std::pair<std::string, std::pair<uint64_t, double>> loaded_;
  std::optional<Movable> subject_;
  std::optional<Drag> drag_;
  uint64_t drags_ = 0;
  // Two give a distance, and three an angle too.
  std::vector<glm::dvec3> points_;
  Hit hovered_;
};

}  // namespace scenecast::viewer
