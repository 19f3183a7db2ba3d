// The bar of review tools, at the window's left side.
#pragma once

#include "viewer/outline.h"
#include "viewer/review/part_panel.h"
#include "viewer/review/tools.h"

namespace scenecast::viewer {

// It must outlive the sequels that the worker runs.
class ReviewPanel {
 public:
  // `author` signs the notes, and `parent` gets them as children unless it is empty.
  ReviewPanel(Worker& worker, const Notify& notify, std::string author, std::string parent)
      : worker_(worker),
        author_(std::move(author)),
        parent_(std::move(parent)),
        inspector_(worker, notify),
        parts_(worker),
        tools_(worker, notify) {}

  bool shown() const { return outline_.has_value(); }
  // Also for another scene.
  void Show(const RemoteScene& scene);
  void Hide();
  Tools& tools() { return tools_; }

  // While the Gui draws.
  void Draw(Session& session, float width);

 private:
  void DrawSections(Session& session);
  void DrawSaved(Session& session);
  void Save(Session& session);

  Worker& worker_;
  const std::string author_;
  const std::string parent_;
  Inspector inspector_;
  PartPanel parts_;
  Tools tools_;
  std::optional<Outline> outline_;
  // Of the scene, for the sections' sliders.
  glm::dvec3 low_{-1};
  glm::dvec3 high_{1};
  std::array<char, 256> text_{};
};

}  // namespace scenecast::viewer
