// What the renderer gives back.
#pragma once

#include <memory>

#include "image/bitmap.h"
#include "scenecast/v1/channels.pb.h"
#include "server/base/time/time_source.h"
#include "server/batch/sensors/item_poses.h"
#include "server/components/cameras/seat.h"
#include "server/model/position.h"
#include "server/overlay/button.h"
#include "server/replica/camera_controller.h"

namespace scenecast::render {

// An earlier state, as a picture's optical flow needs it.
struct FlowOrigin {
  scene::Position position;
  std::shared_ptr<const batch::ItemPoses> items;
  // One for each pane.
  std::vector<scene::Viewpoint> viewpoints;
};

// All of it comes from one state of the scene.
struct Picture {
  scene::Position position;
  // One for each of the shot's panes.
  std::vector<scene::Viewpoint> viewpoints;
  std::optional<scene::ControllerPose> controller;
  // sRGB, with straight alpha. It has only its size if the picture is NV12.
  image::Bitmap color;
  // As encode::Pixels has it. Empty unless it was asked for, and the device made it.
  std::vector<uint8_t> nv12;
  // The next tick of the scene's realtime clock would change it.
  bool moving = false;
  // It has some of the frames before it, so it would look better if it were drawn afresh.
  bool unsettled = false;
  // It has coarser meshes, or fewer pixels, samples or blended layers.
  bool reduced = false;
  // It is reduced, and turned out to be too far from the exact one to show.
  bool too_coarse = false;
  // As in FrameInfo.
  bool coarse_order = false;
  bool thinned_particles = false;
  uint32_t dropped_lights = 0;

  // Names its state, for Renderer::Pick.
  uint64_t moment = 0;
  std::vector<overlay::Button> buttons;
  // The viewers that have a seat in the scene, and the one that it is from.
  std::vector<std::string> seated;
  std::optional<scene::Seat> seat;

  scene::CommitTimestamp timestamp;
  scene::UpAxis up;

  // Those that were asked for.
  v1::ChannelData channels{};
  // For the flow of a view's next picture. Null unless this one has flow.
  std::shared_ptr<const FlowOrigin> flow_origin{};
};

// A picture that the device is drawing. It belongs to the renderer's thread, and must go before the
// renderer does.
class PendingPicture {
 public:
  virtual ~PendingPicture() = default;

  // Its pixels, buttons, channels and `too_coarse` come with Finish. Any thread may then keep it.
  virtual std::shared_ptr<const Picture> picture() const = 0;
  // Whether Finish would not wait.
  virtual bool ready() const = 0;
  // It may be called again. After an error there is no picture.
  virtual absl::Status Finish() = 0;
  // Once it is finished: what it took, but for waiting behind other frames.
  virtual Seconds time() const = 0;
};
using PendingRef = std::shared_ptr<PendingPicture>;

}  // namespace scenecast::render
