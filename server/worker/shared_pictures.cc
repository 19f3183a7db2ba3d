#include "server/worker/shared_pictures.h"

#include <google/protobuf/util/message_differencer.h>

#include "server/replica/channels.h"
#include "wire/status/status_macros.h"

namespace scenecast::worker {
namespace {

// One who has a seat has pictures of their own.
bool IsSeenBy(const Drawn& drawn, const std::string& viewer) {
  return drawn.viewer == viewer ||
         std::ranges::none_of(drawn.picture->seated, [&](const std::string& one) {
           return one == viewer || one == drawn.viewer;
         });
}

bool Suits(const Drawn& drawn, const render::RenderOptions& options) {
  const render::Picture& picture = *drawn.picture;
  if (options.afresh && picture.unsettled) return false;
  if (picture.reduced && (options.afresh || !options.frame_time || picture.too_coarse))
    return false;
  return (options.video || !drawn.video_only) && IsSeenBy(drawn, options.viewer);
}

}  // namespace

SharedPictures::Found SharedPictures::Find(const render::SceneFeed& scene, const scene::Shot& shot,
                                           const scene::Position& position, uint64_t tick_at_rest,
                                           const render::RenderOptions& options) {
  std::erase_if(pictures_, [](const Entry& entry) { return entry.drawn.expired(); });
  // Each view's controller goes its own way, and its flow starts from its own last frame.
  if (shot.controller || scene::WantsAny(options.channels)) return {};
  for (size_t i = pictures_.size(); i-- > 0;) {
    std::shared_ptr<Drawn> drawn = pictures_[i].drawn.lock();
    if (drawn == nullptr || drawn->scene.get() != &scene) continue;
    const uint64_t tick = drawn->picture->moving ? position.tick : tick_at_rest;
    if (drawn->picture->position.Includes({0, position.revision, tick}) && Suits(*drawn, options) &&
        google::protobuf::util::MessageDifferencer::Equals(drawn->shot->authored, shot.authored))
      return {std::move(drawn), pictures_[i].pending.lock()};
  }
  return {};
}

absl::StatusOr<SharedPictures::Found> SharedPictures::Draw(
    render::Renderer& renderer, const std::shared_ptr<render::SceneFeed>& scene,
    const std::shared_ptr<const scene::Shot>& shot, const render::RenderOptions& options,
    scene::CameraController* controller) {
  const render::SyncedScene synced = renderer.Synchronize(scene, shot);
  scene::Cameras cameras =
      scene::ChooseCameras(synced.replica, shot, synced.content, options.viewer, controller);
  ASSIGN_OR_RETURN(render::PendingRef pending,
                   renderer.Submit(synced, std::move(cameras), options));
  if (pending == nullptr) return Found{};
  auto drawn = std::make_shared<Drawn>();
  drawn->scene = scene;
  drawn->shot = shot;
  drawn->picture = pending->picture();
  drawn->viewer = options.viewer;
  drawn->video_only = options.video && renderer.gpu_path();
  pictures_.push_back({drawn, pending});
  return Found{std::move(drawn), std::move(pending)};
}

}  // namespace scenecast::worker
