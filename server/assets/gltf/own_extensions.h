// Reads what a converted model keeps in the extensions of conversion/extensions.h.
#pragma once

#include "server/assets/gltf/hierarchy.h"

namespace scenecast::assets::gltf {

// Its axes, its unit and its converter's warnings.
void ImportSource(Document& document);
void ImportJoints(Document& document, const Hierarchy& hierarchy);

}  // namespace scenecast::assets::gltf
