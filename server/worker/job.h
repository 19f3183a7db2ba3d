// A job that has reached its worker, and what all jobs there share.
#pragma once

#include "server/encode/encoder_list.h"
#include "server/worker/render_thread.h"
#include "server/worker/replies.h"
#include "server/worker/shared_pictures.h"

namespace scenecast::worker {

struct Job {
  ipc::Job request;
  std::shared_ptr<render::SceneFeed> scene;
  std::shared_ptr<const scene::Shot> shot;
};

// It lasts as long as the process.
struct WorkerServices {
  RenderThread& render_thread;
  Replies& replies;
  const encode::EncoderList encoders;
  SharedPictures pictures{};
};

}  // namespace scenecast::worker
