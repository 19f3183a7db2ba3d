#include "server/render/filament/draw_pool.h"

#include <filament/RenderableManager.h>

namespace scenecast::render {
namespace {

using filament::RenderableManager;
using filament::VertexAttribute;

constexpr auto kTriangles = RenderableManager::PrimitiveType::TRIANGLES;

bool IsBlended(const filament::MaterialInstance& instance) {
  return instance.getMaterial()->getBlendingMode() != filament::BlendingMode::OPAQUE;
}

// Filament sorts opaque draws by their priority, then by the top ten bits of their distance, and
// then by when their material was made. It has no other use for their bounds, so those spell out
// our order.
struct SortKey {
  uint8_t priority = 0;
  double distance = 1;
};
SortKey OpaqueKey(size_t place, size_t count) {
  constexpr size_t kDistances = 400;
  constexpr size_t kKeys = 8 * kDistances;
  const size_t key = place * kKeys / std::max(count, kKeys);
  const int step = static_cast<int>(key % kDistances);
  return {static_cast<uint8_t>(key / kDistances),
          std::ldexp(step % 2 == 0 ? 1.25 : 1.75, step / 2 - 100)};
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
      .receiveShadows(false)
      .boundingBox({{0, 0, 0}, {1, 1, 1}})
      .build(*engine_, *renderables_.emplace_back(engine_));
  engine_.NoteTurnover(1);
}

std::vector<filament::MaterialInstance*> DrawPool::Begin(filament::Scene& scene,
                                                         std::span<const Request> requests,
                                                         const glm::dvec3& ahead) {
  std::vector<const MaterialKey*> keys;
  for (const Request& request : requests) keys.push_back(&request.material);
  std::vector<filament::MaterialInstance*> instances = materials_.Lend(keys);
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
    manager.setGeometryAt(renderable, 0, kTriangles, all_attributes_.get(), no_indices_.get(), 0,
                          0);
    if (manager.getMaterialInstanceAt(renderable, 0) != instance)
      manager.setMaterialInstanceAt(renderable, 0, instance);
    manager.setGeometryAt(
        renderable, 0, request.points ? RenderableManager::PrimitiveType::POINTS : kTriangles,
        no_vertices_.get(), request.indices, request.first_index, request.index_count);
    // Blended ones go by their blend order where all else is equal.
    const SortKey key = IsBlended(*instance) ? SortKey() : OpaqueKey(in_scene_, requests.size());
    manager.setBlendOrderAt(renderable, 0, in_scene_);
    manager.setPriority(renderable, key.priority);
    manager.setAxisAlignedBoundingBox(renderable, {ToFilament(ahead * key.distance), {1, 1, 1}});
    scene.addEntity(*renderables_[in_scene_]);
    engine_.NoteTurnover(1);
  }
  return instances;
}

void DrawPool::End(filament::Scene& scene) {
  while (in_scene_ > 0) scene.remove(*renderables_[--in_scene_]);
}

void DrawPool::ResetUniformBinding() {
  engine_->destroy(materials_.with_uniforms().createInstance());
}

}  // namespace scenecast::render
