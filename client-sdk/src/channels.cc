#include <algorithm>

#include "client-sdk/src/channel_images.h"
#include "conversions.h"

namespace scenecast {

const SeenObject* ChannelImages::Find(uint32_t id) const {
  const auto found = std::ranges::find(objects, id, &SeenObject::id);
  return found == objects.end() ? nullptr : &*found;
}

ChannelImages ChannelImagesOf(const v1::ChannelData& whole) {
  ChannelImages images{ValuesOf<float>(whole.depth()), ValuesOf<uint32_t>(whole.ids()),
                       ValuesOf<glm::vec3>(whole.normals()), ValuesOf<glm::vec2>(whole.flow())};
  for (const v1::SeenObject& object : whole.objects())
    Convert(object, images.objects.emplace_back());
  Convert(whole.flow_from(), images.flow_from);
  return images;
}

}  // namespace scenecast
