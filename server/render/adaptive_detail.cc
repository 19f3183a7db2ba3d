#include "server/render/adaptive_detail.h"

#include "server/render/picture_metrics.h"

namespace scenecast::render {
namespace {

double ErrorOf(double decibels) { return 255 * 255 / std::pow(10, decibels / 10); }

// The PSNR that is promised. A level needs more to stay in use, and more again to pass its trial.
constexpr double kPromisedDecibels = 28;
constexpr double kKeptDecibels = 28.7;
constexpr double kTrialDecibels = 29;
// What each finer level is taken to leave of the error.
constexpr double kFinerShare = 0.7;
// Flat pictures differ in activity by large factors that mean nothing.
constexpr double kLeastActivity = 4;
// Trials hold until there is this many times as much to get wrong.
constexpr double kMostGrowth = 2;
// A larger change of activity comes from a cut, and not from another resolution.
constexpr double kMostChangeByScale = 3;
constexpr uint64_t kFewTriangles = 10'000;
// Even white on black, this share of a picture costs under a third of the promised error.
constexpr double kFewDropped = 0.0005;
constexpr double kMostDroppedGrowth = 1.2;
constexpr double kRetrySeconds = 5;
// Trials that are not needed take at most this share of the time.
constexpr double kTrialShare = 0.03;

bool SeesTheSame(const scene::Viewpoint& a, const scene::Viewpoint& b) {
  return a.position == b.position && a.rotation == b.rotation &&
         a.lens.fov_degrees == b.lens.fov_degrees && a.lens.intrinsics == b.lens.intrinsics &&
         a.lens.orthographic_height == b.lens.orthographic_height &&
         a.lens.sections == b.lens.sections;
}

}  // namespace

bool AdaptiveDetail::IsMoved(const FrameKey& key) const {
  return last_ && !std::ranges::equal(last_->viewpoints, key.viewpoints, SeesTheSame);
}

bool AdaptiveDetail::HasReference(const FrameKey& key) const {
  return reference_ && reference_->key.version == key.version;
}

PendingRef AdaptiveDetail::Next(const FrameKey& key, std::optional<Seconds> frame_time,
                                bool changing, const Draw& draw) {
  if (last_ && (last_->shot->size != key.shot->size || last_->shot->quality != key.shot->quality))
    *this = {};
  if (frame_time) frame_time_ = frame_time;
  const bool stuck = frame_time && times_.LevelFor(*frame_time, kCoarsestLevel) == 0;
  if ((last_ && last_->lod_bytes != key.lod_bytes) || (stuck && SteadyNow() >= next_retry_)) {
    times_.ForgetReduced();
    next_retry_ = After(SteadyNow(), kRetrySeconds);
  }
  const bool moved = IsMoved(key);
  // One late frame may only have had a shader to compile.
  const bool in_motion = moved || (changing && late_frames_ >= 2);
  PendingRef pending = frame_time && in_motion && times_.LevelFor(*frame_time, kCoarsestLevel) > 0
                           ? Reduced(key, *frame_time, draw)
                           : draw(key, 0, Purpose::kShown).pending;
  if (pending == nullptr) return pending;
  if (moved || !changing) late_frames_ = 0;
  last_ = key;
  return pending;
}

PendingRef AdaptiveDetail::Reduced(const FrameKey& key, Seconds frame_time, const Draw& draw) {
  // A view that is drawn exactly anyway loses nothing by a new reference.
  if (SteadyNow() >= next_calibration_ &&
      (HasReference(key) || (calibration_ && CoarsestAllowed() == 0)))
    calibration_.reset();
  while (calibration_ || HasReference(key)) {
    if (!calibration_) Calibrate(draw);
    if (!calibration_) return nullptr;
    const int level = times_.LevelFor(frame_time, CoarsestAllowed());
    const Frame frame = draw(key, level, Purpose::kShown);
    if (Covers(frame)) return frame.pending;
    // Levels of detail have been built, or the camera has turned to things that no trial saw.
    calibration_.reset();
  }
  PendingRef exact = draw(key, 0, Purpose::kReference).pending;
  if (exact != nullptr && exact->Finish().ok()) Calibrate(draw);
  return exact;
}

bool AdaptiveDetail::Covers(const Frame& frame) const {
  return static_cast<double>(frame.simplifiable) <=
             kMostGrowth * static_cast<double>(calibration_->simplifiable + kFewTriangles) &&
         frame.dropped_share <= kMostDroppedGrowth * calibration_->dropped_share + kFewDropped;
}

void AdaptiveDetail::Calibrate(const Draw& draw) {
  const Instant start = SteadyNow();
  const Reference reference = *std::exchange(reference_, std::nullopt);
  Calibration passed;
  int failed = kCoarsestLevel + 1;
  for (int level = first_trial_; passed.level + 1 < failed;) {
    const Frame trial = draw(reference.key, level, Purpose::kTrial);
    if (trial.pending == nullptr || !trial.pending->Finish().ok()) return;
    const Picture& picture = *trial.pending->picture();
    const double error = MeanSquaredError(picture.color, reference.picture->color);
    // Levels of detail may be built between two trials, and one that passed vouches only for what
    // it saw.
    if (passed.level == 0) passed.simplifiable = trial.simplifiable;
    if (error > ErrorOf(kTrialDecibels)) {
      failed = level--;
      continue;
    }
    passed = {
        level, error, trial.simplifiable, 1, level, SpatialActivity(picture), trial.dropped_share};
    if (error > kFinerShare * ErrorOf(kTrialDecibels)) break;
    ++level;
  }
  calibration_ = passed;
  first_trial_ = std::max(passed.level, 1);
  next_calibration_ = After(start, Seconds(SteadyNow() - start).count() / kTrialShare);
}

double AdaptiveDetail::ErrorAt(int level) const {
  return calibration_->error * calibration_->growth *
         std::pow(kFinerShare, calibration_->level - level);
}

int AdaptiveDetail::CoarsestAllowed() const {
  int level = calibration_->level;
  while (level > 0 && ErrorAt(level) > ErrorOf(kKeptDecibels)) --level;
  return level;
}

void AdaptiveDetail::Finished(const FrameKey& key, int level, Purpose purpose, bool whole,
                              Seconds time, const std::shared_ptr<Picture>& picture) {
  if (whole) times_.Note(level, time);
  if (purpose == Purpose::kTrial) return;
  if (level == 0) {
    const bool late = frame_time_ && time > *frame_time_;
    late_frames_ = late ? late_frames_ + 1 : 0;
    if (late && !whole) times_.Note(0, time);
    if (purpose == Purpose::kReference || (late && picture->nv12.empty()))
      reference_ = {key, picture};
    return;
  }
  if (!calibration_) return;
  const double activity = SpatialActivity(*picture);
  const double before = std::exchange(calibration_->last_activity, activity);
  // Fewer pixels have less activity by themselves.
  const bool comparable = kDetailLevels.at(std::exchange(calibration_->last_level, level)).scale ==
                          kDetailLevels.at(level).scale;
  double change = (activity + kLeastActivity) / (before + kLeastActivity);
  if (!comparable && change < kMostChangeByScale && change > 1 / kMostChangeByScale) change = 1;
  calibration_->growth *= change;
  // After a cut to something else, less activity does not mean less error.
  const bool stale = change < 1 / kMostGrowth || calibration_->growth > kMostGrowth;
  picture->too_coarse = picture->reduced && (stale || ErrorAt(level) > ErrorOf(kPromisedDecibels));
  if (stale) calibration_.reset();
}

}  // namespace scenecast::render
