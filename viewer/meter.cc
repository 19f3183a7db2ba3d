#include "viewer/meter.h"

namespace scenecast::viewer {
namespace {

constexpr size_t kMaxInputs = 1024;

}  // namespace

void Meter::NoteInput(uint64_t sequence, Instant now) {
  if (inputs_.size() == kMaxInputs) inputs_.pop_front();
  inputs_.emplace_back(sequence, now);
}

void Meter::NoteFrame(uint64_t input_sequence, uint64_t bytes, Instant now) {
  frames_.emplace_back(bytes, now);
  for (; !inputs_.empty() && inputs_.front().first <= input_sequence; inputs_.pop_front()) {
    latency_ms_ = std::chrono::duration<double, std::milli>(now - inputs_.front().second).count();
  }
}

Meter::Reading Meter::Read(Instant now) {
  while (!frames_.empty() && now - frames_.front().second >= std::chrono::seconds(1))
    frames_.pop_front();
  Reading reading{.frames_per_second = static_cast<double>(frames_.size()),
                  .latency_ms = latency_ms_};
  for (const auto& frame : frames_) reading.bits_per_second += static_cast<double>(frame.first) * 8;
  return reading;
}

}  // namespace scenecast::viewer
