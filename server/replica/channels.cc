#include "server/replica/channels.h"

#include "server/model/field_rules.h"
#include "wire/status/errors.h"
#include "wire/status/status_macros.h"

namespace scenecast::scene {

absl::Status CheckChannels(const v1::Channels& channels) {
  RETURN_IF_ERROR(wire::InField("channels", CheckFields(channels)));
  if (channels.ids() || (!channels.part_ids() && !channels.instance_ids())) return absl::OkStatus();
  return wire::FieldError(v1::REASON_INVALID_VALUE,
                          channels.part_ids() ? "channels.part_ids" : "channels.instance_ids",
                          "is set; it needs ids");
}

}  // namespace scenecast::scene
