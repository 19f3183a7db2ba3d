#include "server/render/filament/engine.h"

#include <atomic>

#include <absl/strings/ascii.h>
#include <filament/Fence.h>
#include <filament/SwapChain.h>
#include <utils/EntityManager.h>
#include <utils/Log.h>

#include "server/base/telemetry/log.h"
#include "server/render/filament/gl/egl_platform.h"
#include "server/render/filament/gl/gl_calls.h"
#include "server/render/filament/gl/sanitizer_ordering.h"
#include "wire/status/errors.h"
#include "wire/status/status_macros.h"

namespace scenecast::render {

namespace {

std::atomic<int> filament_errors = 0;

// Takes the place of Filament's stream of errors, and so has no members of its own.
class ErrorLog final : public utils::io::LogStream {
 public:
  ErrorLog() : LogStream(LOG_ERROR) {}

  ostream& flush() noexcept override {
    const std::string text(absl::StripAsciiWhitespace(getBuffer().get()));
    getBuffer().reset();
    // It lists the samplers of a material that declares more than 16 with Filament's own. OpenGL
    // counts only those that a shader reads, and none of ours reads more.
    const bool expected =
        text.starts_with("WARNING: Exceeded max sampler count") ||
        (!text.empty() && absl::ascii_isdigit(text[0]) && std::ranges::count(text, ' ') == 1);
    // A shader that fails comes with thousands of lines of its source.
    if (!expected && !text.empty() && filament_errors++ < 100)
      telemetry::Log(telemetry::Level::kError, "Filament says", {{"text", text}});
    return *this;
  }
};

static_assert(sizeof(ErrorLog) == sizeof(utils::io::LogStream));

}  // namespace

absl::StatusOr<std::unique_ptr<Engine>> Engine::Create(const std::string& device) {
  [[maybe_unused]] static const ErrorLog* const kErrors = [] {
    std::destroy_at(&utils::slog.e);
    return new (&utils::slog.e) ErrorLog();
  }();
  auto engine = std::make_unique<Engine>();
  engine->earlier_errors_ = filament_errors;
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

uint64_t Engine::BytesOf(const filament::Texture* texture) {
  using Format = filament::Texture::InternalFormat;
  constexpr std::pair<Format, uint64_t> kSizes[] = {{Format::R8, 1},
                                                    {Format::RGBA16F, 8},
                                                    {Format::RG32F, 8},
                                                    {Format::RGBA32F, 16},
                                                    {Format::RGBA32UI, 16}};
  const auto* known =
      std::ranges::find(kSizes, texture->getFormat(), &std::pair<Format, uint64_t>::first);
  const bool cube = texture->getTarget() == filament::Texture::Sampler::SAMPLER_CUBEMAP;
  const uint64_t bytes = (known == std::end(kSizes) ? 4 : known->second) * texture->getWidth() *
                         texture->getHeight() * (cube ? 6 : texture->getDepth());
  return texture->getLevels() > 1 ? bytes * 4 / 3 : bytes;
}

void Engine::OnDriverThread(std::function<void()> task) {
  auto* queued = new DriverTask(std::move(task));
  NoteQueued(queued);
  engine_->destroy(engine_->createSwapChain(queued));
  NoteTurnover(1);
}

void Engine::Flush() {
  filament::Fence* fence = engine_->createFence();
  fence->wait(filament::Fence::Mode::FLUSH, /*timeout=*/0);
  engine_->destroy(fence);
}

void Engine::Drain() {
  turnover_ = 0;
  filament::Fence::waitAndDestroy(engine_->createFence());
}

void Engine::NoteName(const filament::Texture* texture) {
  const bool array = texture->getTarget() == filament::Texture::Sampler::SAMPLER_2D_ARRAY;
  // Filament leaves the texture that it has just made bound.
  OnDriverThread([this, texture, array] { names_[texture] = BoundTexture(array); });
}

void Engine::NeedOverrunFlag() {
  OnDriverThread([this] {
    if (overrun_flag_ == 0) overrun_flag_ = BindOverrunFlag();
  });
}

void Engine::Fail(const absl::Status& cause) {
  const std::lock_guard lock(mutex_);
  if (cause.ok() || !status_.ok()) return;
  status_ = wire::Error(v1::REASON_RENDER_FAILED, "cannot draw: " + std::string(cause.message()));
}

absl::Status Engine::status() {
  // Filament only logs a shader that does not compile or link, and then draws without it.
  if (filament_errors != earlier_errors_)
    Fail(absl::InternalError("Filament reported an error, which the server's log has"));
  const std::lock_guard lock(mutex_);
  return status_;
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
  Drain();
}

void Engine::NoteUpload(uint64_t bytes) {
  uploaded_bytes_ += bytes;
  // The bytes wait in memory too, so 16 MiB of them count as a full turn.
  NoteTurnover(1 + (bytes >> 16));
}

WarmMemory& Engine::WarmMemoryOf(uint64_t bytes) {
  auto found = warm_memory_.find(bytes);
  if (found == warm_memory_.end())
    found = warm_memory_.emplace(bytes, Warming{WarmMemory(bytes)}).first;
  found->second.asked_for = true;
  return found->second.memory;
}

void Engine::DropUnusedWarmMemory() {
  std::erase_if(warm_memory_, [](const auto& entry) { return !entry.second.asked_for; });
  for (auto& [bytes, warming] : warm_memory_) warming.asked_for = false;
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
