// Decides how much detail each frame of a view has.
//
// Time says how far a view in motion would need to be reduced. How far it may be is measured: trial
// frames are compared with an exact one, for the coarsest level that keeps the PSNR. Between
// trials, the error is taken to grow with the picture's spatial activity.
#pragma once

#include "server/render/level_times.h"
#include "server/render/picture.h"

namespace scenecast::render {

class AdaptiveDetail {
 public:
  // All that one picture is of, beside the scene.
  struct FrameKey {
    std::shared_ptr<const scene::Shot> shot;
    // One for each pane.
    std::vector<scene::Viewpoint> viewpoints;
    // As ResidentScene gives it.
    uint64_t version = 0;
    // It changes when levels of detail have been built.
    uint64_t lod_bytes = 0;
  };
  enum class Purpose {
    kShown,
    // Shown, and compared with trials, so it must be RGBA.
    kReference,
    // RGBA too. It leaves nothing to the view's later frames.
    kTrial,
  };
  struct Frame {
    // Null if its uploads need another attempt.
    PendingRef pending;
    // As in batch::FramePlan.
    uint64_t simplifiable = 0;
    double dropped_share = 0;
  };
  // It has Finished called for the frame.
  using Draw = std::function<Frame(const FrameKey&, int level, Purpose)>;

  // With no `frame_time` it is exact. `changing` says that a realtime scene has more for it to
  // show.
  PendingRef Next(const FrameKey& key, std::optional<Seconds> frame_time, bool changing,
                  const Draw& draw);

  // `whole` is false if it kept part of an earlier frame. It may set `too_coarse`.
  void Finished(const FrameKey& key, int level, Purpose purpose, bool whole, Seconds time,
                const std::shared_ptr<Picture>& picture);

 private:
  struct Reference {
    FrameKey key;
    std::shared_ptr<const Picture> picture;
  };
  struct Calibration {
    // The coarsest that passed, and its mean squared error.
    int level = 0;
    double error = 0;
    uint64_t simplifiable = 0;
    // Of the spatial activity since then.
    double growth = 1;
    // The last reduced frame's.
    int last_level = 0;
    double last_activity = 0;
    double dropped_share = 0;
  };

  bool IsMoved(const FrameKey& key) const;
  bool HasReference(const FrameKey& key) const;
  PendingRef Reduced(const FrameKey& key, Seconds frame_time, const Draw& draw);
  // Whether the trials saw as much that could go wrong as this frame has.
  bool Covers(const Frame& frame) const;
  void Calibrate(const Draw& draw);
  double ErrorAt(int level) const;
  int CoarsestAllowed() const;

  LevelTimes times_;
  std::optional<Seconds> frame_time_;
  std::optional<FrameKey> last_;
  // Exact ones in a row that took too long, with the camera still.
  int late_frames_ = 0;
  // The last exact frame, until it has been used.
  std::optional<Reference> reference_;
  std::optional<Calibration> calibration_;
  int first_trial_ = 4;
  Instant next_calibration_;
  // When levels that measured no quicker than an exact frame get another chance.
  Instant next_retry_;
};

}  // namespace scenecast::render
