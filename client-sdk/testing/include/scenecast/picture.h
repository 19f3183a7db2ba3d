// A still, decoded, as the matchers take it.
#pragma once

#include <ostream>

#include <scenecast/client.h>
#include <scenecast/decoder.h>

namespace scenecast {

// So that GoogleTest does not print an image's bytes.
inline void PrintTo(const Image& image, std::ostream* out) {
  *out << "a picture of " << image.width << "x" << image.height;
}

}  // namespace scenecast

namespace scenecast::test {

struct Picture : Image {
  // With depth and IDs.
  Still still{};
  // The server's device, which a golden image records.
  std::string renderer{};
};

inline void PrintTo(const Picture& picture, std::ostream* out) { scenecast::PrintTo(picture, out); }

absl::StatusOr<Picture> TakePicture(const Client& client, const RemoteScene& scene,
                                    const Shot& shot);

}  // namespace scenecast::test
