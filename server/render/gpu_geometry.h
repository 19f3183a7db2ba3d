// A geometry's vertex and index buffers.
#pragma once

#include <filament/IndexBuffer.h>
#include <filament/VertexBuffer.h>

#include "server/assets/model.h"
#include "server/render/engine.h"

namespace scenecast::render {

struct GpuGeometry {
  GpuGeometry(Engine& engine, const std::shared_ptr<const assets::Geometry>& geometry);

  Engine::Reservation reservation;
  Engine::Owned<filament::VertexBuffer> vertices;
  Engine::Owned<filament::IndexBuffer> indices;
};

}  // namespace scenecast::render
