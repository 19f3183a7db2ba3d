#include <csignal>
#include <unordered_map>

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <scenecast/decoder.h>
#include <scenecast/record.h>
#include <unistd.h>

#include "client-sdk/cli/commands.h"
#include "client-sdk/cli/progress_bar.h"
#include "client-sdk/src/files.h"
#include "wire/status/status_macros.h"

namespace scenecast::cli {
namespace {

// Removes the file if a signal ends the program. Call it once.
void RemoveOnInterrupt(const std::string& path) {
  static const std::string kPath = path;
  static const char* const kName = kPath.c_str();
  for (const int signal : {SIGINT, SIGTERM}) {
    std::signal(signal, [](int caught) {
      unlink(kName);
      std::signal(caught, SIG_DFL);
      std::raise(caught);
    });
  }
}

// A Portable Float Map runs from the bottom row up, and a negative scale means little-endian.
template <typename Pixel>
absl::Status SaveFloats(const std::vector<Pixel>& pixels, const FrameInfo& info,
                        const std::string& path) {
  if (path.empty()) return absl::OkStatus();
  std::string file = fmt::format("P{}\n{} {}\n-1.0\n", sizeof(Pixel) == sizeof(float) ? 'f' : 'F',
                                 info.width, info.height);
  for (size_t end = pixels.size(); end >= info.width; end -= info.width)
    file.append(reinterpret_cast<const char*>(&pixels[end - info.width]),
                info.width * sizeof(Pixel));
  return WriteFile(path, file);
}

// Each node gets a colour of its own, and a table beside the image says which.
absl::Status SaveIds(const Still& still, const std::filesystem::path& path) {
  std::unordered_map<uint32_t, uint32_t> colors;
  nlohmann::json table = nlohmann::json::object();
  for (const SeenObject& object : still.channels.objects) {
    // An odd factor maps 24-bit numbers one to one, keeps 0 black, and sets neighbours far apart.
    const uint32_t color = ((colors.size() + 1) * 0x9e3779U) & 0xffffffU;
    colors[object.id] = color;
    table[fmt::format("#{:06x}", color)] =
        object.part.empty() ? object.node : object.node + "/" + object.part;
  }
  Image image{still.info.width, still.info.height};
  image.rgba.reserve(still.channels.ids.size() * 4);
  for (const uint32_t id : still.channels.ids) {
    const uint32_t color = colors[id];
    for (const int shift : {16, 8, 0}) image.rgba.push_back(static_cast<uint8_t>(color >> shift));
    image.rgba.push_back(255);
  }
  RETURN_IF_ERROR(image.SavePng(path));
  return WriteFile(path.string() + ".json", table.dump(2) + "\n");
}

}  // namespace

Shot ShotOf(const Arguments& arguments) {
  Shot shot{.width = arguments.width,
            .height = arguments.height,
            .quality = arguments.quality,
            .show_colliders = arguments.colliders,
            .saved_viewpoint = arguments.viewpoint};
  if (!arguments.camera.empty()) shot.viewpoint = arguments.camera;
  return shot;
}

absl::Status CheckExtension(const std::string& path, const std::string& wanted) {
  if (const std::string extension = ExtensionOf(path); extension.empty() || extension == wanted)
    return absl::OkStatus();
  return absl::InvalidArgumentError(
      fmt::format("cannot write {}: its name must end in {}", path, wanted));
}

absl::Status Render(const Client& client, const Arguments& arguments) {
  const std::string extension = ExtensionOf(arguments.output);
  const bool jpeg = extension == ".jpg" || extension == ".jpeg";
  if (!jpeg) RETURN_IF_ERROR(CheckExtension(arguments.output, ".png"));
  RETURN_IF_ERROR(CheckExtension(arguments.depth, ".pfm"));
  RETURN_IF_ERROR(CheckExtension(arguments.ids, ".png"));
  RETURN_IF_ERROR(CheckExtension(arguments.normals, ".pfm"));
  const auto same = [](const std::filesystem::path& a, const std::filesystem::path& b) {
    return !a.empty() && a.lexically_normal() == b.lexically_normal();
  };
  if (same(arguments.ids, arguments.output))
    return absl::InvalidArgumentError("--ids and --output name the same file");
  if (same(arguments.normals, arguments.depth))
    return absl::InvalidArgumentError("--normals and --depth name the same file");
  ASSIGN_OR_RETURN(const RemoteScene scene, client.GetScene(arguments.scene));
  ASSIGN_OR_RETURN(const Still still,
                   scene.Render({.shot = ShotOf(arguments),
                                 .codec = jpeg ? Codec::kJpeg : Codec::kPng,
                                 .transparent = arguments.transparent,
                                 .channels = {.depth = !arguments.depth.empty(),
                                              .ids = !arguments.ids.empty(),
                                              .part_ids = arguments.part_ids,
                                              .normals = !arguments.normals.empty()},
                                 .moment = arguments.moment()}));
  if (still.info.dropped_lights > 0)
    fmt::print(stderr,
               "scenecast: warning: the picture has too many lights, so {} were left out or lost "
               "their shadows\n",
               still.info.dropped_lights);
  RETURN_IF_ERROR(still.Save(arguments.output));
  RETURN_IF_ERROR(SaveFloats(still.channels.depth, still.info, arguments.depth));
  RETURN_IF_ERROR(SaveFloats(still.channels.normals, still.info, arguments.normals));
  return arguments.ids.empty() ? absl::OkStatus() : SaveIds(still, arguments.ids);
}

absl::Status CompareFiles(const Arguments& arguments) {
  RETURN_IF_ERROR(CheckExtension(arguments.output, ".png"));
  for (const std::string& input : {arguments.expected, arguments.input}) {
    if (std::error_code absent; std::filesystem::equivalent(input, arguments.output, absent))
      return absl::InvalidArgumentError("--output would overwrite " + input);
  }
  ASSIGN_OR_RETURN(const ImageFile expected, LoadImage(arguments.expected));
  ASSIGN_OR_RETURN(const ImageFile actual, LoadImage(arguments.input));
  ASSIGN_OR_RETURN(const Comparison found,
                   Compare(expected.image, actual.image, arguments.tolerance));
  if (!arguments.output.empty()) RETURN_IF_ERROR(found.difference.SavePng(arguments.output));
  if (arguments.json) {
    const nlohmann::json figures = {
        {"alike", found.alike}, {"differing", found.differing}, {"worst", found.worst}};
    fmt::print("{}\n", figures.dump());
  } else if (found.alike) {
    fmt::print("alike: {}\n", found.summary);
  }
  return found.alike ? absl::OkStatus()
                     : absl::FailedPreconditionError("not alike: " + found.summary);
}

absl::Status RecordVideo(const Client& client, const Arguments& arguments) {
  ASSIGN_OR_RETURN(const RemoteScene scene, client.GetScene(arguments.scene));
  RETURN_IF_ERROR(CheckExtension(arguments.output, ".mp4"));
  RemoveOnInterrupt(arguments.output + ".partial");
  ProgressBar bar("recording", "frames", 1);
  std::optional<AudioSettings> audio;
  if (!arguments.mute) audio.emplace();
  if (arguments.from || arguments.to) {
    RETURN_IF_ERROR(Replay(scene, arguments.output,
                           {.shot = ShotOf(arguments),
                            .first = arguments.from.value_or(0),
                            .last = arguments.to,
                            .seconds = arguments.seconds,
                            .fps = arguments.fps,
                            .progress = bar.callback(),
                            .audio = audio}));
  } else {
    RETURN_IF_ERROR(Record(scene, arguments.output,
                           {.shot = ShotOf(arguments),
                            .seconds = arguments.seconds.value_or(RecordOptions().seconds),
                            .fps = arguments.fps,
                            .progress = bar.callback(),
                            .audio = audio}));
  }
  if (arguments.width % 2 != 0 || arguments.height % 2 != 0) {
    fmt::print(stderr,
               "scenecast: warning: H.264 in MP4 needs even sides, so the last row or column is "
               "repeated\n");
  }
  return absl::OkStatus();
}

}  // namespace scenecast::cli
