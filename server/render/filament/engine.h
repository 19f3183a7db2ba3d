// The Filament engine, with a count of what is taken from its fixed pools.
//
// Filament checks neither its pool of handles nor its ring of commands, and crashes when one
// overflows. So whatever a client can cause to be made is bounded, and counted here.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include <absl/container/flat_hash_map.h>
#include <backend/BufferDescriptor.h>
#include <filament/Engine.h>
#include <filament/IndexBuffer.h>
#include <filament/Texture.h>
#include <glm/gtc/type_ptr.hpp>
#include <math/mat4.h>
#include <utils/Entity.h>

#include "server/render/filament/gl/egl_context.h"
#include "server/render/filament/warm_memory.h"

namespace scenecast::render {

// Textures of images and of scenes. The handle pool holds about 6,000 textures, and this leaves the
// rest for render targets and Filament's own. It must exceed max_textures by what a shot's material
// patches can add, by a second, premultiplied map for each material, and by
// max_particle_textures. Draws have a pool of their
// own, which frame_plan.h bounds.
inline constexpr uint64_t kEnginePool = 4000;

// Belongs to the thread that made it, as does everything made with it.
class Engine {
 public:
  template <typename T>
  struct Destroyer {
    Engine* engine = nullptr;
    uint64_t bytes = 0;

    void operator()(T* object) const {
      (*engine)->destroy(object);
      --engine->objects_;
      engine->memory_bytes_ -= bytes;
    }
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
  Owned<T> Own(T* object) {
    ++objects_;
    const uint64_t bytes = BytesOf(object);
    memory_bytes_ += bytes;
    return Owned<T>(object, {this, bytes});
  }

  // Filament queues its commands for a driver thread, which makes the OpenGL calls. `task` runs
  // there in its turn, and must leave OpenGL's state as it found it.
  void OnDriverThread(std::function<void()> task);
  // Starts the driver thread on what is queued.
  void Flush();
  // And waits until it has made the calls, though not until the device has carried them out.
  void Drain();
  // Call it straight after making a texture. Tasks can then ask for OpenGL's name for it.
  void NoteName(const filament::Texture* texture);
  uint32_t NameOf(const filament::Texture* texture) const { return names_.at(texture); }
  const EglContext& context() const { return *context_; }

  // Call it before a shader that counts its loops is drawn with.
  void NeedOverrunFlag();
  // For the driver thread: as BindOverrunFlag gave it, or 0.
  uint32_t overrun_flag() const { return overrun_flag_; }

  // Any thread may call these two. After a failure, nothing that it holds or draws can be trusted,
  // so the first one stays.
  void Fail(const absl::Status& cause);
  absl::Status status();

  // When the pool is full, Reserve calls this until it is not. Each call must free something.
  void OnPoolFull(std::function<void()> make_room) { make_room_ = std::move(make_room); }
  Reservation Reserve(uint64_t objects);
  uint64_t reserved() const { return reserved_; }
  // Counts video memory that Filament does not know of.
  Reservation CountMemory(uint64_t bytes) {
    memory_bytes_ += bytes;
    return {this, [this, bytes](void*) { memory_bytes_ -= bytes; }};
  }

  // A destroyed object holds its handle, and any object its commands, until the driver gets to
  // them. So these two wait for it now and then. The first is for objects made, changed or
  // destroyed.
  static constexpr uint64_t kTurnoverBetweenFlushes = 256;
  void NoteTurnover(uint64_t objects);
  void NoteUpload(uint64_t bytes);

  // It is kept from one attempt at a frame to the next, until it is dropped or left unused.
  WarmMemory& WarmMemoryOf(uint64_t bytes);
  void DropWarmMemory(uint64_t bytes) { warm_memory_.erase(bytes); }
  // Drops what has not been asked for since the last call.
  void DropUnusedWarmMemory();

  uint64_t uploaded_bytes() const { return uploaded_bytes_; }
  // Of its textures and index buffers. Those of Filament's ambient occlusion are left out.
  uint64_t memory_bytes() const { return memory_bytes_; }
  // How many objects of Filament's are owned through this class.
  uint64_t objects() const { return objects_; }

 private:
  friend class OwnedEntity;

  static uint64_t BytesOf(const void*) { return 0; }
  static uint64_t BytesOf(const filament::IndexBuffer* indices) {
    return indices->getIndexCount() * sizeof(uint32_t);
  }
  static uint64_t BytesOf(const filament::Texture* texture);

  std::unique_ptr<EglContext> context_;
  std::unique_ptr<filament::backend::Platform> platform_;
  filament::Engine* engine_ = nullptr;
  std::function<void()> make_room_;
  uint64_t reserved_ = 0;
  // Made or destroyed since the driver last caught up.
  uint64_t turnover_ = 0;
  uint64_t uploaded_bytes_ = 0;
  uint64_t objects_ = 0;
  uint64_t memory_bytes_ = 0;
  // For the driver thread.
  absl::flat_hash_map<const filament::Texture*, uint32_t> names_;
  uint32_t overrun_flag_ = 0;
  std::mutex mutex_;
  absl::Status status_;
  // How many Filament had reported, in the whole process, when this was made.
  int earlier_errors_ = 0;
  struct Warming {
    WarmMemory memory;
    bool asked_for = true;
  };
  std::map<uint64_t, Warming> warm_memory_;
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
template <typename Descriptor = filament::backend::BufferDescriptor, typename Items,
          typename... Format>
Descriptor Lend(const Items& items, std::shared_ptr<const void> owner, Format... format) {
  using Holder = std::shared_ptr<const void>;
  const auto release = +[](void*, size_t, void* holder) { delete static_cast<Holder*>(holder); };
  return Descriptor(items.data(), items.size() * sizeof(items[0]), format..., release,
                    new Holder(std::move(owner)));
}

inline filament::math::float3 ToFilament(const glm::vec3& v) { return {v.x, v.y, v.z}; }

inline filament::math::float4 ToFilament4(const glm::vec4& v) { return {v.x, v.y, v.z, v.w}; }

template <typename Matrix = filament::math::mat4f>
Matrix ToFilament(const glm::dmat4& m) {
  Matrix matrix;
  for (int i = 0; i < 16; ++i) {
    matrix[i / 4][i % 4] = static_cast<typename Matrix::value_type>(m[i / 4][i % 4]);
  }
  return matrix;
}

}  // namespace scenecast::render
