// What the viewer draws over the picture, beside its panels. Call these while the Gui draws.
#pragma once

#include "viewer/window.h"

namespace scenecast::viewer {

// `hint` is fainter, and goes below.
void DrawStatus(const std::string& text, const std::string& hint, float left);
void DrawHelp();
// The same in every viewer.
Color ColorOf(const Member& member);

// Each as a small pyramid with its owner's name, and a dot where they point.
void DrawCameras(const std::vector<Member>& members, const Projection& projection,
                 const Placement& placement);

}  // namespace scenecast::viewer
