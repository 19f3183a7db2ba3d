// The Filament engine, with a count of what is taken from its fixed pools.
//
// Filament checks neither its pool of handles nor its ring of commands, and crashes when one
// overflows. So whatever a client can cause to be made calls Reserve first.
#pragma once

#include <functional>
#include <memory>

#include <backend/BufferDescriptor.h>
#include <filament/Engine.h>
#include <glm/gtc/type_ptr.hpp>
#include <math/mat4.h>
#include <utils/Entity.h>

#include "server/render/egl_context.h"

namespace scenecast::render {

// The units are assets/model.h's. The handle pool holds about 10,000, and this leaves the rest for
// render targets and Filament's own. It must exceed max_engine_objects by what a shot's material
// patches can add.
inline constexpr uint64_t kEnginePool = 6000;

// Belongs to the thread that made it, as does everything made with it.
class Engine {
 public:
  template <typename T>
  struct Destroyer {
    filament::Engine* engine = nullptr;
    void operator()(T* object) const { engine->destroy(object); }
  };
  template <typename T>
  using Owned = std::unique_ptr<T, Destroyer<T>>;

  // Gives its objects back when it goes.
  using Reservation = std::shared_ptr<void>;

  static absl::StatusOr<std::unique_ptr<Engine>> Create(const std::string& device);

  Engine() = default;
  Engine(const Engine&) = delete;
  ~Engine();

  filament::Engine& operator*() const { return *engine_; }
  filament::Engine* operator->() const { return engine_; }
  const DeviceInfo& device() const { return context_->device(); }

  template <typename T>
  Owned<T> Own(T* object) const {
    return Owned<T>(object, {engine_});
  }

  // When the pool is full, Reserve calls this until it is not. Each call must free something.
  void OnPoolFull(std::function<void()> make_room) { make_room_ = std::move(make_room); }
  Reservation Reserve(uint64_t objects);
  uint64_t reserved() const { return reserved_; }

 private:
  void NoteTurnover(uint64_t objects);

  std::unique_ptr<EglContext> context_;
  std::unique_ptr<filament::backend::Platform> platform_;
  filament::Engine* engine_ = nullptr;
  std::function<void()> make_room_;
  uint64_t reserved_ = 0;
  // Made or destroyed since the driver last caught up.
  uint64_t turnover_ = 0;
};

// An entity that is destroyed with its components.
class OwnedEntity {
 public:
  explicit OwnedEntity(Engine& engine);
  OwnedEntity(const OwnedEntity&) = delete;
  ~OwnedEntity();

  utils::Entity operator*() const { return entity_; }

 private:
  Engine& engine_;
  utils::Entity entity_;
};

// Keeps `owner` alive until the driver has read the bytes. `Descriptor` takes `format` after the
// size.
template <typename Descriptor = filament::backend::BufferDescriptor, typename T, typename... Format>
Descriptor Lend(const std::vector<T>& items, std::shared_ptr<const void> owner, Format... format) {
  using Holder = std::shared_ptr<const void>;
  const auto release = +[](void*, size_t, void* holder) { delete static_cast<Holder*>(holder); };
  return Descriptor(items.data(), items.size() * sizeof(T), format..., release,
                    new Holder(std::move(owner)));
}

inline filament::math::float3 ToFilament(const glm::vec3& v) { return {v.x, v.y, v.z}; }

template <typename Matrix = filament::math::mat4f>
Matrix ToFilament(const glm::dmat4& m) {
  Matrix matrix;
  for (int i = 0; i < 16; ++i) {
    matrix[i / 4][i % 4] = static_cast<typename Matrix::value_type>(m[i / 4][i % 4]);
  }
  return matrix;
}

}  // namespace scenecast::render
