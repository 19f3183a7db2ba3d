// A glTF file's skins and animations.
#pragma once

#include "server/assets/gltf/hierarchy.h"
#include "server/assets/gltf/material.h"

namespace scenecast::assets::gltf {

void ImportSkins(Document& document, const Hierarchy& hierarchy);

// Call it once the parts have their morph weights.
void ImportAnimations(Document& document, const Hierarchy& hierarchy, const Materials& materials);

}  // namespace scenecast::assets::gltf
