#include "server/render/draw_pool.h"

#include <filament/RenderableManager.h>

#include "server/render/material_table.h"

namespace scenecast::render {
namespace {

using filament::RenderableManager;
using filament::VertexAttribute;

constexpr auto kTriangles = RenderableManager::PrimitiveType::TRIANGLES;

// Beyond this many in all, the instances that a pass does not need are destroyed.
constexpr size_t kInstancesKept = 4096;

bool IsBlended(const filament::Material& material) {
  return material.getBlendingMode() != filament::BlendingMode::OPAQUE &&
         material.getBlendingMode() != filament::BlendingMode::MASKED;
}

}  // namespace

DrawPool::DrawPool(Engine& engine)
    : engine_(engine),
      unread_(engine.Own(filament::BufferObject::Builder().size(16).build(*engine))),
      no_vertices_(NewVertexBuffer({VertexAttribute::CUSTOM7})),
      all_attributes_(
          NewVertexBuffer({VertexAttribute::POSITION, VertexAttribute::TANGENTS,
                           VertexAttribute::COLOR, VertexAttribute::UV0, VertexAttribute::UV1})),
      no_indices_(engine.Own(filament::IndexBuffer::Builder().indexCount(3).build(*engine))) {
  // All at once, since Filament also orders its draws by when their material was made.
  for (const auto& [name, bytes] : MaterialPackages()) {
    shaders_[std::string(name)].material = engine.Own(
        filament::Material::Builder().package(bytes.data(), bytes.size()).build(*engine));
  }
}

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

void DrawPool::FitInstances() {
  size_t total = 0;
  for (const auto& [name, shader] : shaders_)
    total += std::max(shader.wanted, shader.instances.size());
  for (auto& [name, shader] : shaders_) {
    for (; total > kInstancesKept && shader.instances.size() > shader.wanted; --total) {
      shader.instances.pop_back();
      engine_.NoteTurnover(1);
    }
  }
  for (auto& [name, shader] : shaders_) {
    while (shader.instances.size() < shader.wanted) {
      shader.instances.push_back(engine_.Own(shader.material->createInstance()));
      engine_.NoteTurnover(1);
    }
    shader.wanted = 0;
  }
}

void DrawPool::AddRenderable() {
  // The frame's plan has culled already.
  RenderableManager::Builder(1)
      .culling(false)
      .receiveShadows(true)
      .boundingBox({{0, 0, 0}, {1, 1, 1}})
      .build(*engine_, *renderables_.emplace_back(engine_));
  engine_.NoteTurnover(1);
}

std::vector<filament::MaterialInstance*> DrawPool::Begin(filament::Scene& scene,
                                                         std::span<const Request> requests) {
  std::vector<std::pair<const Shader*, size_t>> places;
  // Filament sorts blended draws by the distance to their bounds, and only then as it is told.
  assets::Bounds blended_bounds;
  for (const Request& request : requests) {
    Shader& shader = shaders_.at(request.material);
    places.emplace_back(&shader, shader.wanted++);
    if (IsBlended(*shader.material)) blended_bounds.Add(request.bounds, glm::dmat4(1));
  }
  FitInstances();

  RenderableManager& manager = engine_->getRenderableManager();
  std::vector<filament::MaterialInstance*> instances;
  for (; in_scene_ < requests.size(); ++in_scene_) {
    const Request& request = requests[in_scene_];
    const Shader& shader = *places[in_scene_].first;
    instances.push_back(shader.instances[places[in_scene_].second].get());
    if (in_scene_ == renderables_.size()) AddRenderable();
    const auto renderable = manager.getInstance(*renderables_[in_scene_]);
    const assets::Bounds& bounds = IsBlended(*shader.material) ? blended_bounds : request.bounds;
    manager.setGeometryAt(renderable, 0, kTriangles, all_attributes_.get(), no_indices_.get(), 0,
                          0);
    if (manager.getMaterialInstanceAt(renderable, 0) != instances.back())
      manager.setMaterialInstanceAt(renderable, 0, instances.back());
    manager.setGeometryAt(renderable, 0, kTriangles, no_vertices_.get(), request.indices, 0,
                          request.index_count);
    manager.setBlendOrderAt(renderable, 0, in_scene_);
    manager.setCastShadows(renderable, request.casts_shadows);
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

void DrawPool::ResetUniformBinding() {
  engine_->destroy(shaders_.at("clear_depth").material->createInstance());
}

}  // namespace scenecast::render
