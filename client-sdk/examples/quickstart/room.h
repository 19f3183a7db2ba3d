// The application's own code, which the program and its test share.
#pragma once

#include <scenecast/scenecast.h>

inline scenecast::Edit BuildRoom() {
  namespace sc = scenecast;
  return sc::Edit()
      .SetMaterial("red", {.base_color = sc::Rgb(0xe03030), .unlit = true})
      .SetNode("camera", {.position = {0, 0, 4}, .camera = sc::Camera{}})
      .SetNode("crate", {.mesh = sc::Mesh{sc::Box{}, "red"}})
      .SetNode("ball", {.position = {1.2, 0, 0}, .mesh = sc::Mesh{sc::Sphere{}}});
}
