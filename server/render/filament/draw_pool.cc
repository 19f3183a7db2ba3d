#include "server/render/filament/draw_pool.h"

#include <filament/RenderableManager.h>

namespace scenecast::render {
namespace {

using filament::RenderableManager;
using filament::VertexAttribute;

constexpr auto kTriangles = RenderableManager::PrimitiveType::TRIANGLES;

bool IsBlended(const filament::MaterialInstance& instance) {
  const filament::Material& material = *instance.getMaterial();
  return material.getBlendingMode() != filament::BlendingMode::OPAQUE &&
         material.getBlendingMode() != filament::BlendingMode::MASKED;
}

}  // namespace

DrawPool::DrawPool(Engine& engine)
    : engine_(engine),
      materials_(engine),
      unread_(engine.Own(filament::BufferObject::Builder().size(16).build(*engine))),
      no_vertices_(NewVertexBuffer({VertexAttribute::CUSTOM7})),
      all_attributes_(
          NewVertexBuffer({VertexAttribute::POSITION, VertexAttribute::TANGENTS,
                           VertexAttribute::COLOR, VertexAttribute::UV0, VertexAttribute::UV1})),
      no_indices_(engine.Own(filament::IndexBuffer::Builder().indexCount(3).build(*engine))) {}

Engine::Owned<filament::VertexBuffer> DrawPool::NewVertexBuffer(
    std::initializer_list<VertexAttribute> attributes) const {
  filament::VertexBuffer::Builder builder;
  builder.vertexCount(1 << 30).bufferCount(1).enableBufferObjects();
  for (const VertexAttribute attribute : attributes)
    builder.attribute(attribute, 0, filament::VertexBuffer::AttributeType::FLOAT4);
  auto buffer = engine_.Own(builder.build(*engine_));
  buffer->setBufferObjectAt(*engine_, 0, unread_.get());
  return buffer;
}

void DrawPool::AddRenderable() {
  // The frame's plan has culled already.
  RenderableManager::Builder(1)
      .culling(false)
      .boundingBox({{0, 0, 0}, {1, 1, 1}})
      .build(*engine_, *renderables_.emplace_back(engine_));
  engine_.NoteTurnover(1);
}

std::vector<filament::MaterialInstance*> DrawPool::Begin(filament::Scene& scene,
                                                         std::span<const Request> requests) {
  std::vector<const MaterialKey*> keys;
  for (const Request& request : requests) keys.push_back(&request.material);
  std::vector<filament::MaterialInstance*> instances = materials_.Lend(keys);
  // Filament sorts blended draws by the distance to their bounds, and only then as it is told.
  assets::Bounds blended_bounds;
  for (size_t i = 0; i < requests.size(); ++i) {
    if (IsBlended(*instances[i])) blended_bounds.Add(requests[i].bounds, glm::dmat4(1));
  }

  RenderableManager& manager = engine_->getRenderableManager();
  for (; in_scene_ < requests.size(); ++in_scene_) {
    const Request& request = requests[in_scene_];
    filament::MaterialInstance* instance = instances[in_scene_];
    if (const auto& only = request.scissor) {
      instance->setScissor(only->low.x, only->low.y, only->size().width, only->size().height);
    } else {
      instance->unsetScissor();
    }
    if (in_scene_ == renderables_.size()) AddRenderable();
    const auto renderable = manager.getInstance(*renderables_[in_scene_]);
    const assets::Bounds& bounds = IsBlended(*instance) ? blended_bounds : request.bounds;
    manager.setGeometryAt(renderable, 0, kTriangles, all_attributes_.get(), no_indices_.get(), 0,
                          0);
    if (manager.getMaterialInstanceAt(renderable, 0) != instance)
      manager.setMaterialInstanceAt(renderable, 0, instance);
    manager.setGeometryAt(renderable, 0, kTriangles, no_vertices_.get(), request.indices, 0,
                          request.index_count);
    manager.setBlendOrderAt(renderable, 0, in_scene_);
    manager.setPriority(renderable, request.first ? 0 : 4);
    manager.setCastShadows(renderable, request.casts_shadows);
    manager.setReceiveShadows(renderable, request.receives_shadows);
    // Filament takes a box with no extent for a mistake.
    manager.setAxisAlignedBoundingBox(
        renderable, {ToFilament(bounds.center()), ToFilament(glm::max(bounds.half_size(), 1e-6))});
    scene.addEntity(*renderables_[in_scene_]);
    engine_.NoteTurnover(1);
  }
  return instances;
}

void DrawPool::End(filament::Scene& scene) {
  while (in_scene_ > 0) scene.remove(*renderables_[--in_scene_]);
}

void DrawPool::ResetUniformBinding() { engine_->destroy(materials_.any().createInstance()); }

}  // namespace scenecast::render
