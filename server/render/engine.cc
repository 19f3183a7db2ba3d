#include "server/render/engine.h"

#include <utils/EntityManager.h>

#include "server/render/egl_platform.h"
#include "wire/status_macros.h"

namespace scenecast::render {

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

void Engine::NoteUpload(uint64_t bytes) {
  uploaded_bytes_ += bytes;
  // The bytes wait in memory too, so 16 MiB of them count as a full turn.
  NoteTurnover(1 + (bytes >> 16));
}

OwnedEntity::OwnedEntity(Engine& engine)
    : engine_(engine), entity_(utils::EntityManager::get().create()) {
  ++engine_.objects_;
}

OwnedEntity::~OwnedEntity() {
  engine_->destroy(entity_);
  utils::EntityManager::get().destroy(entity_);
  --engine_.objects_;
}

}  // namespace scenecast::render
