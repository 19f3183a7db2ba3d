#include "server/encode/stream_encoder.h"

#include "wire/status/status_macros.h"

namespace scenecast::encode {

struct SharedEncoder {
  // What it was opened for. It serves any bitrate.
  EncoderSettings settings;
  std::unique_ptr<Encoder> encoder;
  // Whoever raises it has the encoder. Nobody else can until they have that packet.
  std::atomic<uint64_t> claimed = 0;
  std::atomic<bool> keyframe_wanted = false;
};

namespace {

constexpr size_t kMostCachedPackets = 4;
// Views share a packet if what their links ask for differs by no more: about 40% in size.
constexpr int kCoarseningTolerance = 3;
constexpr double kBitrateTolerance = 1.4;

// To keep raw pixels would save nothing. A view that shares gives up its own session, and only
// H.264 has a software encoder to fall back on if the card then has none left.
bool IsShared(v1::Codec codec) {
  return codec == v1::CODEC_H264 || codec == v1::CODEC_JPEG || codec == v1::CODEC_PNG;
}

bool AreAlike(const FrameOptions& a, const FrameOptions& b) {
  const auto [lower, higher] = std::minmax(a.bitrate, b.bitrate);
  return a.sharp == b.sharp && std::abs(a.coarsening - b.coarsening) <= kCoarseningTolerance &&
         static_cast<double>(higher) <= kBitrateTolerance * static_cast<double>(lower);
}

}  // namespace

absl::StatusOr<std::string> StreamEncoder::Open(const EncoderSettings& settings) {
  // First, as a card has only so many sessions.
  encoder_ = nullptr;
  ASSIGN_OR_RETURN(std::unique_ptr<Encoder> opened, encoders_.Open(settings));
  encoder_ = std::make_shared<SharedEncoder>();
  encoder_->settings = settings;
  encoder_->encoder = std::move(opened);
  number_ = 0;
  return encoder_->encoder->name();
}

bool StreamEncoder::Join(const PacketCache::Entry& entry, bool keyframe) {
  std::shared_ptr<SharedEncoder> theirs = entry.encoder.lock();
  if (theirs == nullptr || (theirs == encoder_ && entry.number <= number_)) return false;
  const bool follows = !keyframe && theirs == encoder_ && entry.number == number_ + 1;
  if (!follows && !entry.options.keyframe) return false;
  encoder_ = std::move(theirs);
  number_ = entry.number;
  return true;
}

bool StreamEncoder::Claim(const EncoderSettings& settings) {
  if (encoder_ == nullptr) return false;
  EncoderSettings served = encoder_->settings;
  served.bitrate = settings.bitrate;
  uint64_t expected = number_;
  if (served != settings || !encoder_->claimed.compare_exchange_strong(expected, number_ + 1))
    return false;
  ++number_;
  return true;
}

void StreamEncoder::NoteDuplicate(const PacketCache::Entry& entry) {
  const std::shared_ptr<SharedEncoder> theirs = entry.encoder.lock();
  if (theirs == nullptr || theirs == encoder_ || ++duplicates_ < merge_at_) return;
  merge_at_ *= 2;
  duplicates_ = 0;
  // Either may come first to the next picture.
  theirs->keyframe_wanted = true;
  encoder_->keyframe_wanted = true;
}

absl::StatusOr<std::shared_ptr<const Packet>> StreamEncoder::EncodeClaimed(
    const Pixels& pixels, const FrameOptions& options) {
  ASSIGN_OR_RETURN(Packet packet, encoder_->encoder->Encode(pixels, options));
  return std::make_shared<const Packet>(std::move(packet));
}

absl::StatusOr<StreamEncoder::Result> StreamEncoder::Encode(const Pixels& pixels,
                                                            PacketCache& cache,
                                                            const EncoderSettings& settings,
                                                            FrameOptions options) {
  std::unique_lock lock(cache.mutex_);
  const PacketCache::Entry* duplicate = nullptr;
  for (const PacketCache::Entry& entry : cache.entries_) {
    if (entry.settings != settings || !AreAlike(entry.options, options)) continue;
    duplicate = &entry;
    if (!Join(entry, options.keyframe)) continue;
    const auto coming = entry.packet;
    lock.unlock();
    ASSIGN_OR_RETURN(std::shared_ptr<const Packet> packet, coming.get());
    return Result{std::move(packet), /*shared=*/true};
  }

  if (!Claim(settings)) {
    // Opening takes a while, and others may want what is there.
    lock.unlock();
    RETURN_IF_ERROR(Open(settings).status());
    return Encode(pixels, cache, settings, options);
  }
  options.keyframe = encoder_->keyframe_wanted.exchange(false) || options.keyframe ||
                     number_ == 1 || !IsVideo(settings.codec);
  if (duplicate != nullptr) NoteDuplicate(*duplicate);
  std::promise<absl::StatusOr<std::shared_ptr<const Packet>>> promise;
  if (IsShared(settings.codec))
    cache.entries_.push_front({settings, options, encoder_, number_, promise.get_future()});
  if (cache.entries_.size() > kMostCachedPackets) cache.entries_.pop_back();
  lock.unlock();
  const absl::StatusOr<std::shared_ptr<const Packet>> packet = EncodeClaimed(pixels, options);
  promise.set_value(packet);
  if (!packet.ok()) return packet.status();
  return Result{*packet};
}

}  // namespace scenecast::encode
