// What the render workers have done and hold, added up.
#pragma once

#include "server/render/renderer.h"

namespace scenecast::scheduler {

struct PoolStats {
  // Its counters include the workers that have gone.
  render::RendererStats renderer;
  uint64_t heap_bytes = 0;
  uint64_t memory_bytes = 0;
  uint64_t workers = 0;
  uint64_t workers_lost = 0;
  uint64_t views_moved = 0;
};

inline void AddCounters(const render::RendererStats& more, render::RendererStats& sum) {
  using Stats = render::RendererStats;
  for (const auto count : {&Stats::frames, &Stats::partial_frames, &Stats::reduced_frames,
                           &Stats::shadow_maps_drawn, &Stats::shadow_images_drawn,
                           &Stats::nodes_synced, &Stats::uploaded_bytes, &Stats::upload_slices})
    sum.*count += more.*count;
  for (const auto time : {&Stats::planning, &Stats::submitting, &Stats::reading, &Stats::waiting})
    sum.*time += more.*time;
}

inline void AddLevels(const render::RendererStats& more, render::RendererStats& sum) {
  using Stats = render::RendererStats;
  for (const auto level :
       {&Stats::resident_scenes, &Stats::engine_objects, &Stats::textures,
        &Stats::video_memory_bytes, &Stats::lod_memory_bytes, &Stats::pending_lods})
    sum.*level += more.*level;
}

}  // namespace scenecast::scheduler
