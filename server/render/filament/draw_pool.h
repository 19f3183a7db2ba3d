// The renderables and material instances that all frames of all scenes are drawn with. So how many
// there are depends on the draws of one frame, and not on what scenes hold.
#pragma once

#include <deque>
#include <optional>
#include <span>

#include <filament/BufferObject.h>
#include <filament/IndexBuffer.h>
#include <filament/Scene.h>
#include <filament/VertexBuffer.h>

#include "server/batch/rectangle.h"
#include "server/render/filament/shaders/material_cache.h"

namespace scenecast::render {

class DrawPool {
 public:
  struct Request {
    MaterialKey material;
    filament::IndexBuffer* indices = nullptr;
    size_t index_count = 0;
    size_t first_index = 0;
    // Otherwise triangles.
    bool points = false;
    // It draws only there.
    std::optional<batch::Rectangle> scissor;
  };

  explicit DrawPool(Engine& engine);
  DrawPool(const DrawPool&) = delete;

  // Puts the draws in `scene`, and returns a material instance for each, whose settings are those
  // of some earlier draw. They are drawn in this order, but that cutouts follow the opaque ones,
  // and blended ones come last. `ahead` is the way that the camera looks.
  std::vector<filament::MaterialInstance*> Begin(filament::Scene& scene,
                                                 std::span<const Request> requests,
                                                 const glm::dvec3& ahead);
  // Takes them out again.
  void End(filament::Scene& scene);

  // When a uniform buffer that a draw used is deleted, Mesa also unbinds the one that is bound for
  // writing. Filament does not notice, and its next upload to that one is lost. Making and deleting
  // a buffer leaves both agreeing that none is bound. Call it before each frame.
  void ResetUniformBinding();
  void DropTailored() { materials_.DropTailored(); }

 private:
  Engine::Owned<filament::VertexBuffer> NewVertexBuffer(
      std::initializer_list<filament::VertexAttribute> attributes) const;

  void AddRenderable();

  Engine& engine_;
  MaterialCache materials_;
  Engine::Owned<filament::BufferObject> unread_;
  // Filament insists on one attribute. No shader reads this one's, so 16 bytes serve any number of
  // vertices.
  Engine::Owned<filament::VertexBuffer> no_vertices_;
  // Never drawn. Filament logs a warning if a material is set while its attributes are missing.
  Engine::Owned<filament::VertexBuffer> all_attributes_;
  // Bound before each draw's own. Filament skips binding an index buffer whose GL name it bound
  // last, though most drivers give a deleted buffer's name to the next one.
  const Engine::Owned<filament::IndexBuffer> no_indices_;
  std::deque<OwnedEntity> renderables_;
  size_t in_scene_ = 0;
};

}  // namespace scenecast::render
