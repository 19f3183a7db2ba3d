// What the fuzzers do with an input. Beyond not crashing, a scene's watch, its worker's copy and
// its stored form must each give the scene back, a refused commit must change nothing, and an undo
// must reverse its commit.
#pragma once

#include <string>
#include <string_view>

namespace scenecast::fuzz {

struct Outcome {
  // Empty if all is well.
  std::string problem;
  int accepted = 0;
};

// With `draw`, the scene that they leave is drawn too, with depth and IDs.
Outcome ExerciseCommits(std::string_view bytes, bool draw = true);
Outcome ExerciseSceneFile(std::string_view text);
// Each three bytes change one byte of a busy scene's live state, which is then restored and run.
Outcome ExerciseLiveState(std::string_view bytes, bool draw = true);
// As an image, a panorama, a graph and a model. Each index in a model must be in range, and it must
// pose.
Outcome ExerciseAsset(std::string_view bytes);
// Its lines are a target, a host, an origin and a token. No other site may get a WebSocket, and no
// token may pass for a link's.
Outcome ExerciseWebRequest(std::string_view text);

}  // namespace scenecast::fuzz
