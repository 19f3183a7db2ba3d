#include "server/stream/shared_pictures.h"

#include <google/protobuf/util/message_differencer.h>

namespace scenecast::stream {
namespace {

// One who has a seat has pictures of their own.
bool Suits(const Drawn& drawn, const std::string& viewer) {
  return drawn.viewer == viewer ||
         std::ranges::none_of(drawn.picture.seated, [&](const std::string& one) {
           return one == viewer || one == drawn.viewer;
         });
}

}  // namespace

std::shared_ptr<const Drawn> SharedPictures::Find(const scene::Scene& scene,
                                                  const scene::Shot& shot,
                                                  const scene::Position& position,
                                                  uint64_t tick_at_rest, bool settled,
                                                  const std::string& viewer) {
  // Each view's controller goes its own way.
  if (shot.controller) return nullptr;
  std::erase_if(pictures_, [](const auto& picture) { return picture.expired(); });
  for (size_t i = pictures_.size(); i-- > 0;) {
    std::shared_ptr<const Drawn> drawn = pictures_[i].lock();
    if (drawn == nullptr || drawn->scene != &scene) continue;
    const uint64_t tick = drawn->picture.moving ? position.tick : tick_at_rest;
    if (drawn->picture.position.Includes({0, position.revision, tick}) &&
        !(settled && drawn->picture.unsettled) && Suits(*drawn, viewer) &&
        google::protobuf::util::MessageDifferencer::Equals(drawn->shot->authored, shot.authored))
      return drawn;
  }
  return nullptr;
}

std::shared_ptr<const Drawn> SharedPictures::Draw(render::Renderer& renderer,
                                                  const std::shared_ptr<scene::Scene>& scene,
                                                  const std::shared_ptr<const scene::Shot>& shot,
                                                  const render::RenderOptions& options) {
  const Instant start = SteadyNow();
  std::optional<render::Picture> picture = renderer.Attempt(scene, shot, options);
  if (!picture) return nullptr;
  auto drawn = std::make_shared<const Drawn>(
      Drawn{scene.get(), shot, *std::move(picture), SteadyNow() - start, options.viewer});
  pictures_.push_back(drawn);
  return drawn;
}

}  // namespace scenecast::stream
