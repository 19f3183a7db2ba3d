#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <glm/gtc/type_ptr.hpp>
#include <scenecast/frame.h>

#include "client-sdk/src/files.h"
#include "client-sdk/src/frame_info.h"
#include "conversions.h"
#include "wire/protocol/conventions.h"

namespace scenecast {

bool Includes(const Position& a, const Position& b) { return wire::Includes(a, b); }

absl::StatusOr<Shot> ParseSize(std::string_view text) {
  const std::vector<std::string> sides = absl::StrSplit(std::string(text), absl::ByAnyChar("xX"));
  Shot shot;
  if (sides.size() == 2 && absl::SimpleAtoi(sides[0], &shot.width) &&
      absl::SimpleAtoi(sides[1], &shot.height))
    return shot;
  return absl::InvalidArgumentError(std::string(text) +
                                    " is not a size; write WIDTHxHEIGHT, as in 1280x720");
}

FrameInfo FrameInfoOf(const v1::FrameInfo& message) {
  const auto matrix = [](const google::protobuf::RepeatedField<double>& numbers) {
    return numbers.size() == 16 ? glm::make_mat4(numbers.data()) : glm::dmat4(1);
  };
  FrameInfo info{Converted<Position>(message.position()),
                 message.width(),
                 message.height(),
                 static_cast<Codec>(message.codec()),
                 matrix(message.world_from_camera()),
                 matrix(message.clip_from_camera()),
                 Converted<Camera>(message.lens()),
                 message.coarse_order(),
                 message.thinned_particles(),
                 Converted<Area>(message.area())};
  for (const v1::InsetInfo& inset : message.insets())
    info.insets.push_back({Converted<Area>(inset.area()), matrix(inset.world_from_camera()),
                           matrix(inset.clip_from_camera())});
  info.dropped_lights = message.dropped_lights();
  if (message.has_timestamp()) Convert(message.timestamp(), info.timestamp.emplace());
  if (message.up() == v1::UP_AXIS_Z) info.up = UpAxis::kZ;
  if (message.has_controller()) info.controller = Converted<ControllerPose>(message.controller());
  if (message.has_seat()) info.seat = Converted<Seat>(message.seat());
  return info;
}

std::string Still::NodeAt(uint32_t x, uint32_t y) const {
  const size_t pixel = size_t{y} * info.width + x;
  const uint32_t id = x < info.width && pixel < ids.size() ? ids[pixel] : 0;
  return id == 0 || id > nodes.size() ? "" : nodes[id - 1];
}

absl::Status Still::Save(const std::filesystem::path& path) const { return WriteFile(path, data); }

}  // namespace scenecast
