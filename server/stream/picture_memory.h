// What a picture will take, in a worker and in the server together, so that one which cannot fit is
// refused before it starts. The workers' real use is measured too.
#pragma once

#include "server/model/lookup.h"
#include "server/replica/channels.h"
#include "server/replica/shot.h"

namespace scenecast::stream {

uint64_t BytesOfStill(const scene::Shot& shot, const v1::Channels& channels,
                      const scene::Lookup& scene);
uint64_t BytesOfView(const scene::Shot& shot, const v1::Channels& channels,
                     const scene::Lookup& scene);

}  // namespace scenecast::stream
