// What the protocol says about a picture.
#pragma once

#include "scenecast/v1/frame.pb.h"
#include "server/render/renderer.h"

namespace scenecast::worker {

v1::FrameInfo FrameInfoOf(const render::Picture& picture, const scene::Shot& shot, v1::Codec codec);

}  // namespace scenecast::worker
