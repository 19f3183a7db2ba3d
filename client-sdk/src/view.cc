#include <scenecast/view.h>

#include "client-sdk/src/channel_images.h"
#include "client-sdk/src/connection.h"
#include "client-sdk/src/duplex.h"
#include "client-sdk/src/frame_info.h"
#include "client-sdk/src/view_answers.h"
#include "client-sdk/src/view_recipe.h"
#include "conversions.h"
#include "wire/protocol/pieces.h"
#include "wire/status/errors.h"

namespace scenecast {
namespace {

// The credits bound the packets that wait. Refusals beyond this many are dropped.
constexpr size_t kMaxWaiting = 256;
constexpr size_t kMaxAudioWaiting = 4000;

absl::Status Forgotten() {
  return wire::Error(v1::REASON_FRAME_FORGOTTEN, "the frame is from before the view reconnected");
}

absl::Status NoFrame() { return absl::DeadlineExceededError("no frame came in time"); }

}  // namespace

class View::Stream {
 public:
  Stream(const std::shared_ptr<Transport>& transport, const std::string& scene)
      : transport_(transport),
        duplex_(transport, &Stub::PrepareAsyncView, scene,
                {[this](v1::ViewEvent& event) { Receive(event); },
                 [this](const absl::Status& status) { End(status); },
                 [this](const absl::Status&) { return Resume(); }}) {}

  const Transport& transport() const { return *transport_; }
  const std::string& encoder() const { return *encoder_; }
  const std::string& viewer() const { return viewer_; }
  bool reconnecting() const { return duplex_.reconnecting(); }

  absl::Status Open(const std::string& scene, const ViewOptions& options) {
    v1::ViewRequest request;
    v1::OpenView& open = *request.mutable_open();
    open.set_scene(scene);
    open.set_name(transport_->options().author);
    open.set_client_key(transport_->key());
    Convert(options.shot, *open.mutable_shot());
    Convert(options.stream, *open.mutable_stream());
    Convert(options.min_position, *open.mutable_min_position());
    if (options.moment) Convert(*options.moment, *open.mutable_moment());
    RETURN_IF_ERROR(CheckText(open));
    min_position_ = options.min_position;
    on_request_ = open.stream().on_request();
    const Deadline deadline = transport_->DeadlineAfter();
    recipe_ = ViewRecipe(open);
    duplex_.Send(std::move(request), deadline);
    duplex_.Start(options.replica);
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, deadline, [&] { return encoder_ || !ended_.ok(); });
    if (encoder_) return absl::OkStatus();
    return ended_.ok() ? absl::DeadlineExceededError("the view did not open in time") : ended_;
  }

  absl::StatusOr<Packet> Next(Deadline deadline) {
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, deadline, [&] { return !waiting_.empty() || !ended_.ok(); });
    if (waiting_.empty()) return ended_.ok() ? NoFrame() : ended_;
    absl::StatusOr<Packet> packet = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    if (!packet.ok()) return packet;
    shown_ = packet->info.position;
    const std::lock_guard sending(input_mutex_);
    if (packet->number <= earlier_frames_) return packet;
    v1::ViewRequest request;
    request.set_acknowledge(packet->number - earlier_frames_);
    if (!duplex_.Send(std::move(request), transport_->DeadlineAfter())) duplex_.Cancel();
    return packet;
  }

  absl::StatusOr<AudioPacket> NextAudio(Deadline deadline) {
    std::unique_lock lock(mutex_);
    audio_came_.wait_until(lock, deadline, [&] { return !audio_.empty() || !ended_.ok(); });
    if (audio_.empty())
      return ended_.ok() ? absl::DeadlineExceededError("no sound came in time") : ended_;
    AudioPacket packet = std::move(audio_.front());
    audio_.pop_front();
    return packet;
  }

  absl::Status WaitFor(const Position& position, const std::function<absl::Status(Packet)>& take,
                       Deadline deadline) {
    bool asked = false;
    absl::Status status;
    while (status.ok() && !(shown_ && Includes(*shown_, position))) {
      if (shown_ && position.epoch != 0 && position.epoch != shown_->epoch) {
        return wire::Error(
            v1::REASON_EPOCH_CHANGED,
            "the position is of another scene, or of this one before it was recreated");
      }
      // An edit brings its frame unasked. The tick of a realtime clock does not.
      if (!asked && shown_ && (on_request_ || shown_->revision >= position.revision)) {
        RETURN_IF_ERROR(Update({}, position).status());
        asked = true;
      }
      absl::StatusOr<Packet> packet = Next(deadline);
      status = packet.ok() ? take(*std::move(packet)) : packet.status();
    }
    // The view must not stay stuck behind a position that may never come.
    if (asked && !status.ok()) Update({}, Position()).IgnoreError();
    return status;
  }

  // `awaited` holds frames back for now, on top of the caller's own minimum.
  absl::StatusOr<uint64_t> Update(const ViewChange& change,
                                  const std::optional<Position>& awaited = {}) {
    RETURN_IF_ERROR(status());
    v1::ViewRequest request;
    v1::ViewUpdate& update = *request.mutable_update();
    if (change.shot) Convert(*change.shot, *update.mutable_shot());
    if (change.stream) Convert(*change.stream, *update.mutable_stream());
    if (change.moment) Convert(*change.moment, *update.mutable_moment());

    if (change.input) Convert(*change.input, *update.mutable_input());
    update.set_keyframe(change.keyframe);
    RETURN_IF_ERROR(CheckText(update));
    if (update.has_stream()) on_request_ = update.stream().on_request();
    // Held while sending, so that the numbers leave in order.
    const std::lock_guard lock(input_mutex_);
    min_position_ = change.min_position.value_or(min_position_);
    if (change.min_position || awaited) {
      const Position more = awaited.value_or(Position());
      Convert(Position{min_position_.epoch, std::max(min_position_.revision, more.revision),
                       std::max(min_position_.tick, more.tick)},
              *update.mutable_min_position());
    }
    update.set_input_sequence(++input_sequence_);
    {
      const std::lock_guard noting(mutex_);
      recipe_.NoteSent(update);
    }
    if (duplex_.Send(std::move(request), transport_->DeadlineAfter())) return input_sequence_;
    return absl::DeadlineExceededError("the server is not taking the view's updates");
  }

  absl::StatusOr<Hit> Pick(uint64_t frame, const glm::dvec2& pixel, uint32_t layer_mask,
                           std::optional<double> snap = {}) {
    const Deadline deadline = transport_->DeadlineAfter();
    v1::ViewRequest request;
    Convert(pixel, *request.mutable_pick()->mutable_pixel());
    request.mutable_pick()->set_layer_mask(layer_mask);
    if (snap) request.mutable_pick()->set_snap_pixels(*snap);
    std::unique_lock sending(input_mutex_);
    if (frame != 0 && frame <= earlier_frames_) return Forgotten();
    request.mutable_pick()->set_frame(frame == 0 ? 0 : frame - earlier_frames_);
    const uint64_t number = answers_.Expect();
    request.mutable_pick()->set_request(number);
    duplex_.Send(std::move(request), deadline);
    sending.unlock();
    return answers_.AwaitPick(number, deadline);
  }

  absl::Status Send(const Input& input) {
    RETURN_IF_ERROR(status());
    v1::ViewRequest request;
    Convert(input, *request.mutable_input());
    RETURN_IF_ERROR(CheckText(request));
    const std::lock_guard sending(input_mutex_);
    if (request.input().has_pointer()) {
      v1::PointerInput& pointer = *request.mutable_input()->mutable_pointer();
      pointer.set_frame(pointer.frame() - std::min(pointer.frame(), earlier_frames_));
      if (!pointer.has_seconds())
        pointer.set_seconds(
            std::chrono::duration<double>(Deadline::clock::now().time_since_epoch()).count());
    }
    if (duplex_.Send(std::move(request), transport_->DeadlineAfter())) return absl::OkStatus();
    return absl::DeadlineExceededError("the server is not taking the view's input");
  }

  ViewAnswers& answers() { return answers_; }

  size_t waiting() const {
    const std::lock_guard lock(mutex_);
    return waiting_.size();
  }

  absl::Status status() const {
    const std::lock_guard lock(mutex_);
    return ended_;
  }

 private:
  absl::Status Resume() {
    const std::scoped_lock lock(input_mutex_, mutex_);
    earlier_frames_ = latest_frame_;
    answers_.FailPicks(Forgotten());
    // A keyframe is coming, so none of them is needed.
    if (waiting_.size() > kMaxWaiting) waiting_.clear();
    duplex_.Reopen(recipe_.Requests(/*resume=*/encoder_.has_value()));
    return absl::OkStatus();
  }

  void ReceiveAudio(v1::AudioPacket& packet) {
    const std::lock_guard lock(mutex_);
    if (audio_.size() == kMaxAudioWaiting) audio_.pop_front();
    audio_.push_back({packet.time(), std::move(*packet.mutable_data())});
    audio_came_.notify_all();
  }

  void Receive(v1::ViewEvent& event) {
    if (event.has_audio()) return ReceiveAudio(*event.mutable_audio());
    if (event.has_picked()) answers_.Take(event.picked());
    if (event.has_touched()) answers_.Take(event.touched());
    if (event.has_frame() && !Assemble(*event.mutable_frame())) return;
    if (event.has_ended()) {
      duplex_.Abandon(wire::FromError(event.ended()));
      return;
    }
    if (event.has_frame()) {
      v1::ViewRequest receipt;
      receipt.set_received(partial_.number);
      duplex_.Post(std::move(receipt));
      latest_frame_ = partial_.number += earlier_frames_;
    }
    const std::lock_guard lock(mutex_);
    if (event.has_opened() && !encoder_) {
      encoder_ = event.opened().encoder();
      viewer_ = event.opened().viewer();
    }
    if (event.has_frame())
      partial_.input_sequence =
          recipe_.NoteFrame(partial_.input_sequence, partial_.info.controller);
    if (event.has_rejected()) recipe_.NoteRejected(event.rejected().input_sequence());
    if (event.has_frame()) waiting_.emplace_back(std::exchange(partial_, {}));
    if (event.has_rejected() && waiting_.size() < kMaxWaiting) {
      waiting_.emplace_back(wire::FromError(event.rejected().error()));
    }
    changed_.notify_all();
  }

  // True once `partial_` is whole.
  bool Assemble(v1::Frame& frame) {
    if (frame.has_info()) {
      partial_ = {FrameInfoOf(frame.info()),
                  frame.number(),
                  frame.input_sequence(),
                  frame.keyframe(),
                  frame.sharpened(),
                  std::chrono::microseconds(frame.render_microseconds()),
                  std::chrono::microseconds(frame.encode_microseconds()),
                  std::move(*frame.mutable_data()),
                  frame.reduced()};
      partial_channels_.Swap(frame.mutable_channels());
    } else {
      partial_.data += frame.data();
      wire::AppendPiece(frame.channels(), partial_channels_);
    }
    if (!frame.more()) partial_.channels = ChannelImagesOf(partial_channels_);
    return !frame.more();
  }

  void End(const absl::Status& status) {
    answers_.End(status);
    const std::lock_guard lock(mutex_);
    ended_.Update(status);
    changed_.notify_all();
    audio_came_.notify_all();
  }

  const std::shared_ptr<Transport> transport_;
  std::atomic<bool> on_request_ = false;
  // For the thread that takes packets.
  std::optional<Position> shown_;
  // For the stream's thread.
  Packet partial_;
  v1::ChannelData partial_channels_;
  uint64_t latest_frame_ = 0;

  // Taken before `mutex_`.
  std::mutex input_mutex_;
  // Of the calls before this one. Only the stream's thread writes it.
  uint64_t earlier_frames_ = 0;
  uint64_t input_sequence_ = 0;
  Position min_position_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  ViewRecipe recipe_;
  std::optional<std::string> encoder_;
  std::string viewer_;
  ViewAnswers answers_;
  std::deque<absl::StatusOr<Packet>> waiting_;
  std::condition_variable audio_came_;
  std::deque<AudioPacket> audio_;
  absl::Status ended_;
  // Last, since its thread uses the rest.
  Duplex<v1::ViewRequest, v1::ViewEvent> duplex_;
};

absl::StatusOr<View> RemoteScene::OpenView(const ViewOptions& options) const {
  auto stream = std::make_unique<View::Stream>(connection_->transport(), name());
  RETURN_IF_ERROR(stream->Open(name(), options));
  return View(std::move(stream));
}

View::View(std::unique_ptr<Stream> stream) : stream_(std::move(stream)) {}
View::View(View&& other) noexcept = default;
View& View::operator=(View&& other) noexcept = default;
View::~View() = default;

const std::string& View::encoder() const { return stream_->encoder(); }
absl::StatusOr<Packet> View::Next(Timeout timeout) {
  return stream_->Next(stream_->transport().DeadlineAfter(timeout));
}
absl::StatusOr<AudioPacket> View::NextAudio(Timeout timeout) {
  return stream_->NextAudio(stream_->transport().DeadlineAfter(timeout));
}
absl::StatusOr<uint64_t> View::Update(const ViewChange& change) { return stream_->Update(change); }
absl::StatusOr<Hit> View::Pick(uint64_t frame, const glm::dvec2& pixel, uint32_t layer_mask) {
  return stream_->Pick(frame, pixel, layer_mask);
}
absl::StatusOr<Hit> View::Snap(uint64_t frame, const glm::dvec2& pixel, double radius) {
  return stream_->Pick(frame, pixel, UINT32_MAX, radius);
}
absl::Status View::Send(const Input& input) { return stream_->Send(input); }
absl::StatusOr<Touch> View::NextTouch(Timeout timeout) {
  return stream_->answers().AwaitTouch(stream_->transport().DeadlineAfter(timeout));
}
const std::string& View::viewer() const { return stream_->viewer(); }
bool View::reconnecting() const { return stream_->reconnecting(); }
size_t View::waiting() const { return stream_->waiting(); }
absl::Status View::status() const { return stream_->status(); }

absl::Status View::WaitFor(const Position& position,
                           const std::function<absl::Status(Packet)>& take, Timeout timeout) {
  return stream_->WaitFor(position, take, stream_->transport().DeadlineAfter(timeout));
}

}  // namespace scenecast
