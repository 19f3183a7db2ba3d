#include "tests/bench/local_scene.h"

namespace scenecast::bench {

LocalScene::LocalScene(store::Store* store)
    : scene_(std::make_shared<scene::Scene>("local", 0,
                                            scene::Services{limits_, assets_, SteadyNow, store})),
      token_(scene_->connections().Open("").value()) {
  v1::Shot shot;
  shot.set_width(kFrameSize.width);
  shot.set_height(kFrameSize.height);
  shot_ = scene::CompileShot(shot, &Limits::max_video_side, scene_->services()).value();
}

v1::CommitRequest LocalScene::Stamp(const Edit& edit) {
  v1::CommitRequest request = edit.request();
  request.set_token(token_);
  request.set_sequence(++sequence_);
  return request;
}

}  // namespace scenecast::bench
