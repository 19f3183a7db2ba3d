// What sensors measure beside colour.
#pragma once

#include <scenecast/types.h>

namespace scenecast {

// Each that was asked for has a value for each pixel, in rows from the top. ChannelData in
// channels.proto says what they mean.
struct ChannelImages {
  std::vector<float> depth{};
  std::vector<uint32_t> ids{};
  std::vector<glm::vec3> normals{};
  std::vector<glm::vec2> flow{};
  std::vector<SeenObject> objects{};
  Position flow_from{};

  // Null for 0, which is no object.
  const SeenObject* Find(uint32_t id) const;
};

// As TraceRaysRequest in rays.proto.
struct TraceOptions {
  // A node, or a part such as "robot/laser", whose space the rays are in. Default the world.
  std::string frame{};
  // One for each ray, or one for all. Default (0, 0, 0).
  std::vector<glm::vec3> origins{};
  std::vector<glm::vec3> directions{};
  // In place of `directions`.
  std::optional<Lidar> lidar{};
  float min_distance = 0;
  float max_distance = 1000;
  uint32_t layer_mask = UINT32_MAX;
  bool points = false;
  // IDs and normals.
  Channels channels{};
  Position min_position{};
};

struct RayHits {
  Position position{};
  // As in FrameInfo.
  std::optional<std::chrono::system_clock::time_point> timestamp{};
  // Both are NaN for a ray that hit nothing.
  std::vector<float> distances{};
  std::vector<glm::vec3> points{};
  ChannelImages channels{};
};

}  // namespace scenecast
