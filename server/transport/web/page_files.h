// The files of the web viewer and the web SDK, which the build puts into the program.
#pragma once

#include <span>
#include <string_view>

namespace scenecast::transport {

struct PageFile {
  // Such as "viewer.js".
  std::string_view name;
  std::string_view type;
  std::string_view etag;
  std::string_view bytes;
  std::string_view gzipped;
};

// viewer/web/build.mjs writes its definition.
std::span<const PageFile> BuiltPageFiles();

}  // namespace scenecast::transport
