// Small steps of a design review: measuring, focusing, following, notes and saved viewpoints.
#pragma once

#include <scenecast/types.h>

namespace scenecast {

// Such as "car/door", or "crate" for what is no part of a model. Empty if it hit nothing.
std::string NameOf(const Hit& hit);

// At `corner`, from 0 to 180.
double AngleDegrees(const glm::dvec3& one, const glm::dvec3& corner, const glm::dvec3& other);

// A flight that ends with the bounds filling the picture. Nothing if they are empty.
std::optional<FlyTo> FlightTo(const WorldBounds& bounds, double seconds = 0.5);
// One that ends at a pose, such as another person's.
FlyTo FlightTo(const ControllerPose& pose, double seconds = 0.5);

// Pinned where a pick or a ray hit.
Note NoteAt(const Hit& hit, const std::string& text);

// The shot's sections, overrides and style, with a frame's pose.
SavedViewpoint ViewpointOf(const Shot& shot, const std::optional<ControllerPose>& pose);
// The shot with the viewpoint's in place of its own. Fly to the viewpoint's pose yourself.
Shot WithViewpoint(Shot shot, const SavedViewpoint& viewpoint);

}  // namespace scenecast
