// Chooses parts of a model by name, pattern and property, as parts.proto says.
#pragma once

#include "absl/status/statusor.h"
#include "server/assets/model.h"

namespace scenecast::v1 {
class PartFilter;
}

namespace scenecast::scene {

bool MatchesPattern(std::string_view pattern, std::string_view text);

// The numbers of the parts, in order. Names and properties that the model lacks choose nothing.
std::vector<size_t> ChooseParts(const assets::Model& model, const v1::PartFilter& filter);

// The bounds on its size, which keep ChooseParts quick.
absl::Status CheckFilterSize(const v1::PartFilter& filter);

// Names the first name or property that the model lacks, with the nearest.
absl::Status CheckFilter(const assets::Model& model, const v1::PartFilter& filter);

// The same, and it is also an error to choose nothing.
absl::Status CheckChoosesAny(const assets::Model& model, const v1::PartFilter& filter);

}  // namespace scenecast::scene
