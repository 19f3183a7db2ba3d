// The checks that options.proto's annotations ask for, for any message.
#pragma once

#include <functional>

#include <absl/status/statusor.h>
#include <google/protobuf/message.h>

#include "scenecast/v1/options.pb.h"
#include "server/model/record.h"

namespace scenecast::scene {

inline const v1::Rule& RuleOf(const google::protobuf::FieldDescriptor* field) {
  return field->options().GetExtension(v1::rule);
}

// Refuses unknown fields and enum values, numbers that are not finite or out of range, and zero
// quaternions, at any depth. The error names the field.
absl::Status CheckFields(const google::protobuf::Message& message);

// The first of those checks alone, for this message's own level.
absl::Status CheckNoUnknownFields(const google::protobuf::Message& message);

// Where a message comes from. Only a client's assets are converted, and refused for what a stored
// one may have.
enum class Origin { kScene, kClient };

// Adds to `found`. It decodes the assets that are not in use already.
absl::Status CollectDependencies(const google::protobuf::Message& message,
                                 assets::AssetCache& cache, Dependencies& found,
                                 Origin origin = Origin::kScene);

// Gives each Asset in the message the conversion that CollectDependencies has found for it.
void AddConversions(const Dependencies& found, google::protobuf::Message& message);

}  // namespace scenecast::scene
