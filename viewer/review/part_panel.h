// The selection's properties, and the ways to hide, isolate and paint it.
#pragma once

#include "viewer/inspector.h"
#include "viewer/session.h"

namespace scenecast::viewer {

// Call it while the Gui draws. It must outlive the sequels that the worker runs.
class PartPanel {
 public:
  explicit PartPanel(Worker& worker) : worker_(worker) {}

  void Draw(Session& session, Inspector& inspector);

 private:
  void Load(const Session& session);
  // Of the parts that `filter_` chooses, or else of the selection.
  NodeOverride& Target(Choices& choices) const;
  void DrawOverrides(Choices& choices);
  void DrawMaterials(Session& session, Inspector& inspector);
  void DrawSceneEdits(const Session& session, Inspector& inspector);

  Worker& worker_;
  // The scene, the selection and the filter that the rest is for.
  std::array<std::string, 3> loaded_;
  std::array<char, 128> filter_{};
  // With the selected part, or the count of those that the filter chooses.
  ModelInfo info_;
  std::string problem_;
  std::vector<std::string> scene_materials_;
  glm::vec3 tint_{1, 0.5, 0.2};
  glm::vec3 paint_{0.8, 0.1, 0.1};
  float opacity_ = 1;
};

// "storey=3" is a property, and any other text a pattern of names.
PartFilter FilterOf(const std::string& text);

}  // namespace scenecast::viewer
