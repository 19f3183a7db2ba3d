// Brings pictures back from the device while the next ones are drawn.
//
// The driver thread copies a frame's targets into the next buffer of a ring, and places a fence. A
// thread of the ring's own, with a context that shares the buffers, waits for that and reads them.
#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <semaphore>
#include <thread>

#include "server/base/time/time_source.h"
#include "server/render/filament/gl/gl_calls.h"
#include "server/render/filament/render_target.h"

namespace scenecast::render {

class ReadbackRing {
 public:
  struct Read {
    const Texture* texture = nullptr;
    image::Size size;
    PixelFormat format;
    // Gets the rows from the bottom, on the ring's thread.
    std::function<void(const std::byte*)> take;
  };
  // `pixels` gets the rows from the top, and must last until the result has come. Its type gives
  // the channels: bytes for all that the target has, or one, two or four floats.
  template <typename Pixel>
  static Read Into(const Target& target, std::vector<Pixel>& pixels) {
    const int all = target.color->getFormat() == Format::R8 ? 1 : 4;
    const PixelFormat format{sizeof(Pixel) == 1 ? all : int{sizeof(Pixel) / 4}, sizeof(Pixel) > 1};
    const size_t row = target.size.width * format.bytes() / sizeof(Pixel);
    return {target.color.get(), target.size, format,
            [&pixels, row, rows = size_t{target.size.height}](const std::byte* bytes) {
              const auto* first = reinterpret_cast<const Pixel*>(bytes);
              pixels.reserve(row * rows);
              for (size_t y = rows; y > 0; --y)
                pixels.insert(pixels.end(), first + (y - 1) * row, first + y * row);
            }};
  }

  struct Result {
    absl::Status status;
    // When the result before it came, and when it did.
    Instant previous;
    Instant at;
  };
  // Since it began.
  struct Times {
    // Processor time.
    Seconds driver{};
    Seconds reading{};
    // For fences.
    Seconds waiting{};
  };

  // `on_result`, which may be null, is called on the ring's thread after each.
  static absl::StatusOr<std::unique_ptr<ReadbackRing>> Create(Engine& engine,
                                                              std::function<void()> on_result);
  ReadbackRing(Engine& engine, std::unique_ptr<EglContext> context,
               std::function<void()> on_result);
  ReadbackRing(const ReadbackRing&) = delete;
  ~ReadbackRing();

  // Reads the targets as the commands so far leave them. It waits only if the ring is full. The
  // result is an error if anything has gone wrong on the device, and the pixels then mean nothing.
  std::future<Result> Start(std::vector<Read> reads);

  Times times();
  // The ID of a shader that has passed its loop budget, or 0. The engine has then failed.
  uint32_t overrun_shader() const { return overrun_shader_; }

 private:
  static constexpr size_t kBuffers = 3;

  struct Buffer {
    uint32_t name = 0;
    size_t bytes = 0;
  };
  struct Transfer {
    std::vector<Read> reads;
    Buffer* buffer = nullptr;
    // Of each read, and then of the overrun flag.
    std::vector<size_t> offsets;
    bool has_flag = false;
    GlFence fence = nullptr;
    std::promise<Result> result;
  };

  void Pack(const std::shared_ptr<Transfer>& transfer);
  absl::Status Unpack(Transfer& transfer);
  void Serve(const std::stop_token& stop);

  Engine& engine_;
  const std::unique_ptr<EglContext> context_;
  const std::function<void()> on_result_;
  std::array<Buffer, kBuffers> buffers_{};
  size_t started_ = 0;
  std::atomic<uint32_t> overrun_shader_ = 0;
  std::counting_semaphore<kBuffers> free_{kBuffers};

  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::deque<std::shared_ptr<Transfer>> packed_;
  Times times_;
  std::jthread thread_;
};

}  // namespace scenecast::render
