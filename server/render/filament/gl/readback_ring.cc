#include "server/render/filament/gl/readback_ring.h"

#include <cstring>

#include <fmt/format.h>

#include "server/assets/shaders/loop_budget.h"
#include "server/base/time/thread_time.h"
#include "wire/status/status_macros.h"

namespace scenecast::render {
namespace {

// A buffer that a large still needed is not kept.
constexpr size_t kLargestKept = 40 << 20;

}  // namespace

absl::StatusOr<std::unique_ptr<ReadbackRing>> ReadbackRing::Create(
    Engine& engine, std::function<void()> on_result) {
  ASSIGN_OR_RETURN(std::unique_ptr<EglContext> context, engine.context().Share());
  return std::make_unique<ReadbackRing>(engine, std::move(context), std::move(on_result));
}

ReadbackRing::ReadbackRing(Engine& engine, std::unique_ptr<EglContext> context,
                           std::function<void()> on_result)
    : engine_(engine),
      context_(std::move(context)),
      on_result_(std::move(on_result)),
      thread_([this](const std::stop_token& stop) { Serve(stop); }) {}

ReadbackRing::~ReadbackRing() { engine_.Drain(); }

std::future<ReadbackRing::Result> ReadbackRing::Start(std::vector<Read> reads) {
  free_.acquire();
  auto transfer = std::make_shared<Transfer>(
      Transfer{std::move(reads), &buffers_.at(started_++ % kBuffers), {0}});
  for (const Read& read : transfer->reads) {
    // Each starts on a cache line.
    const size_t bytes = (read.size.pixels() * read.format.bytes() + 63) / 64 * 64;
    transfer->offsets.push_back(transfer->offsets.back() + bytes);
  }
  std::future<Result> result = transfer->result.get_future();
  engine_.OnDriverThread([this, transfer] { Pack(transfer); });
  engine_.Flush();
  return result;
}

void ReadbackRing::Pack(const std::shared_ptr<Transfer>& transfer) {
  Buffer& buffer = *transfer->buffer;
  if (const size_t bytes = transfer->offsets.back() + sizeof(uint32_t); buffer.bytes < bytes)
    ResizePackBuffer(buffer.name, buffer.bytes = bytes);
  for (size_t i = 0; i < transfer->reads.size(); ++i) {
    const Read& read = transfer->reads[i];
    PackTexture(engine_.NameOf(read.texture), read.size, read.format, buffer.name,
                transfer->offsets[i]);
  }
  transfer->has_flag = engine_.overrun_flag() != 0;
  if (transfer->has_flag)
    PackOverrunFlag(engine_.overrun_flag(), buffer.name, transfer->offsets.back());
  transfer->fence = PlaceFence();
  engine_.Fail(engine_.context().Check());

  const std::lock_guard lock(mutex_);
  times_.driver = ThreadTime();
  packed_.push_back(transfer);
  wake_.notify_one();
}

absl::Status ReadbackRing::Unpack(Transfer& transfer) {
  const Instant start = SteadyNow();
  RETURN_IF_ERROR(AwaitFence(transfer.fence, [&] { return context_->Check(); }));
  {
    const std::lock_guard lock(mutex_);
    times_.waiting += SteadyNow() - start;
  }
  RETURN_IF_ERROR(engine_.status());
  Buffer& buffer = *transfer.buffer;
  uint32_t shader = 0;
  RETURN_IF_ERROR(ReadPackBuffer(
      buffer.name, transfer.offsets.back() + sizeof(shader), [&](const std::byte* bytes) {
        if (transfer.has_flag)
          std::memcpy(&shader, bytes + transfer.offsets.back(), sizeof(shader));
        for (size_t i = 0; i < transfer.reads.size(); ++i)
          transfer.reads[i].take(bytes + transfer.offsets[i]);
      }));
  if (shader != 0) {
    overrun_shader_ = shader;
    return absl::InternalError(fmt::format(
        "a shader's loops took over {} turns for one pixel or vertex", assets::kLoopBudget));
  }
  if (buffer.bytes > kLargestKept) {
    DeletePackBuffer(buffer.name);
    buffer.bytes = 0;
  }
  return context_->Check();
}

void ReadbackRing::Serve(const std::stop_token& stop) {
  if (!context_->Bind()) engine_.Fail(absl::InternalError("a second context does not bind"));
  Instant previous;
  std::unique_lock lock(mutex_);
  while (wake_.wait(lock, stop, [&] { return !packed_.empty(); })) {
    const std::shared_ptr<Transfer> transfer = std::move(packed_.front());
    packed_.pop_front();
    lock.unlock();
    engine_.Fail(Unpack(*transfer));
    free_.release();
    const Instant now = SteadyNow();
    transfer->result.set_value({engine_.status(), std::exchange(previous, now), now});
    if (on_result_) on_result_();
    lock.lock();
    times_.reading = ThreadTime();
  }
  context_->Unbind();
}

ReadbackRing::Times ReadbackRing::times() {
  const std::lock_guard lock(mutex_);
  return times_;
}

}  // namespace scenecast::render
