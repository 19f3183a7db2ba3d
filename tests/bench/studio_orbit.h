// Orbiting a model in the studio look, beside the same orbit with no look.
#pragma once

#include <nlohmann/json.hpp>
#include <scenecast/client.h>

namespace scenecast::bench {

absl::StatusOr<nlohmann::ordered_json> MeasureStudioOrbit(const Client& client, int frames);

}  // namespace scenecast::bench
