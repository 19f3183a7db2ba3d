#include "server/render/engine.h"

#include <utils/EntityManager.h>

#include "server/render/egl_platform.h"
#include "wire/status_macros.h"

namespace scenecast::render {
namespace {

// A destroyed object holds its handle, and any object its commands, until the driver gets to them.
constexpr uint64_t kTurnoverBetweenFlushes = 256;

}  // namespace

absl::StatusOr<std::unique_ptr<Engine>> Engine::Create(const std::string& device) {
  auto engine = std::make_unique<Engine>();
  ASSIGN_OR_RETURN(engine->context_, EglContext::Open(device));
  engine->platform_ = NewEglPlatform(*engine->context_);
  engine->engine_ =
      filament::Engine::create(filament::Engine::Backend::OPENGL, engine->platform_.get());
  if (engine->engine_ == nullptr) {
    return absl::UnavailableError("Filament cannot start on " + engine->device().name);
  }
  return engine;
}

Engine::~Engine() {
  if (engine_ != nullptr) filament::Engine::destroy(engine_);
}

Engine::Reservation Engine::Reserve(uint64_t objects) {
  while (reserved_ + objects > kEnginePool) make_room_();
  reserved_ += objects;
  NoteTurnover(objects);
  return {nullptr, [this, objects](void*) {
            reserved_ -= objects;
            NoteTurnover(objects);
          }};
}

void Engine::NoteTurnover(uint64_t objects) {
  turnover_ += objects;
  if (turnover_ < kTurnoverBetweenFlushes) return;
  turnover_ = 0;
  engine_->flushAndWait();
}

OwnedEntity::OwnedEntity(Engine& engine)
    : engine_(engine), entity_(utils::EntityManager::get().create()) {}

OwnedEntity::~OwnedEntity() {
  engine_->destroy(entity_);
  utils::EntityManager::get().destroy(entity_);
}

}  // namespace scenecast::render
