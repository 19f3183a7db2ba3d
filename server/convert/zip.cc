#include "server/convert/zip.h"

#include <filesystem>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/format.h>
#include <zip.h>

#include "wire/files/formats.h"
#include "wire/files/named_files.h"
#include "wire/status/errors.h"

namespace scenecast::convert {
namespace {

std::string EntryPathOf(std::string name) {
  std::ranges::replace(name, '\\', '/');
  return std::filesystem::path(name).lexically_normal().relative_path().string();
}

// A robot comes before its meshes. Otherwise the nearest to the top is meant, in the richest
// format. A ZIP comes last.
std::string MainPathOf(const Zip& zip) {
  static const std::vector<std::string> kOrder = {".urdf", ".xacro", ".glb", ".gltf", ".fbx",
                                                  ".dae",  ".obj",   ".3mf", ".step", ".stp",
                                                  ".ply",  ".stl",   ".zip"};
  std::map<std::tuple<size_t, ptrdiff_t, size_t>, std::vector<std::string>> ranks;
  for (const std::string& path : zip.paths()) {
    const size_t format = std::ranges::find(kOrder, wire::ExtensionOfName(path)) - kOrder.begin();
    if (format < kOrder.size())
      ranks[{kOrder[format] == ".zip" ? 3 : std::min<size_t>(format, 2),
             std::ranges::count(path, '/'), format}]
          .push_back(path);
  }
  if (ranks.empty()) {
    if (std::ranges::any_of(zip.paths(), [](const std::string& path) {
          return wire::ExtensionOfName(path).starts_with(".usd");
        }))
      throw std::runtime_error("it is a USDZ file, which cannot be opened; export it as glTF");
    throw std::runtime_error(
        "the ZIP holds no glTF, OBJ, STL, PLY, 3MF, COLLADA, FBX, STEP or URDF file");
  }
  const std::vector<std::string>& best = ranks.begin()->second;
  if (best.size() > 1 && wire::ExtensionOfName(best[0]) != ".xacro")
    throw std::runtime_error(fmt::format(
        "the ZIP holds {} models, such as {} and {}; unpack it, and import those that you want",
        best.size(), wire::Quoted(best[0]), wire::Quoted(best[1])));
  return best[0];
}

// The one entry that has its name, or for a package's file its whole path. Authors keep textures in
// folders of any name, and packages at any depth.
std::optional<std::string> ReadFromAnyFolder(const Zip& zip, const wire::NamedFile& file) {
  const std::string package = wire::PackageOf(file.key);
  const std::string end =
      "/" + (package.empty() ? std::filesystem::path(EntryPathOf(file.key)).filename().string()
                             : package + "/" + wire::PathInPackage(file.key));
  const auto matches = [&](const std::string& path) {
    return absl::EndsWithIgnoreCase("/" + path, end);
  };
  if (std::ranges::count_if(zip.paths(), matches) != 1) return std::nullopt;
  return zip.Read(*std::ranges::find_if(zip.paths(), matches));
}

std::optional<std::string> ReadNamedFile(const Zip& zip, const std::string& model,
                                         const wire::NamedFile& file) {
  for (const std::string& relative : wire::SearchPathsOf(file)) {
    if (auto bytes = zip.Read(std::filesystem::path(model).parent_path() / relative)) return bytes;
  }
  return ReadFromAnyFolder(zip, file);
}

}  // namespace

Zip::Zip(const Input& input) {
  zip_error_t error;
  zip_error_init(&error);
  zip_source_t* source = zip_source_buffer_create(input.file.data(), input.file.size(), 0, &error);
  zip_t* opened = source == nullptr ? nullptr : zip_open_from_source(source, ZIP_RDONLY, &error);
  if (opened == nullptr) {
    const std::string cause = zip_error_strerror(&error);
    zip_source_free(source);
    zip_error_fini(&error);
    throw std::runtime_error(fmt::format("the ZIP or 3MF is damaged or cut short ({})", cause));
  }
  archive_.reset(opened, zip_discard);
  uint64_t total = 0;
  zip_stat_t entry;
  for (uint64_t i = 0; zip_stat_index(opened, i, 0, &entry) == 0; ++i) {
    total += std::min(entry.size, UINT64_MAX - total);
    RequireWithin(input.limits, &Limits::max_asset_bytes, total,
                  "or more bytes in the unpacked ZIP");
    const std::string path = EntryPathOf(entry.name);
    entries_[path] = i;
    entries_.emplace(absl::AsciiStrToLower(path), i);
    if (!absl::StrContains("/" + path, "/.") && !absl::StrContains(path, "__MACOSX"))
      paths_.push_back(path);
  }
}

std::optional<std::string> Zip::Read(const std::string& path) const {
  auto found = entries_.find(EntryPathOf(path));
  if (found == entries_.end()) found = entries_.find(absl::AsciiStrToLower(EntryPathOf(path)));
  zip_stat_t entry;
  if (found == entries_.end() || zip_stat_index(archive_.get(), found->second, 0, &entry) != 0)
    return std::nullopt;
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
      zip_fopen_index(archive_.get(), found->second, 0), zip_fclose);
  if (file == nullptr)
    throw std::runtime_error(fmt::format("{} in the ZIP does not open ({})", wire::Quoted(path),
                                         zip_strerror(archive_.get())));
  std::string bytes(entry.size, '\0');
  // The second read checks the CRC, and that it is no longer than it declares.
  char more = 0;
  if (zip_fread(file.get(), bytes.data(), bytes.size()) != std::ssize(bytes) ||
      zip_fread(file.get(), &more, 1) != 0)
    throw std::runtime_error(fmt::format(
        "{} in the ZIP is damaged, or is not of the size that it declares", wire::Quoted(path)));
  return bytes;
}

Output Unpack(const Input& input, const Zip& outer) {
  std::string path = MainPathOf(outer);
  // Model sites wrap the author's ZIP in one of their own, with the textures beside it.
  std::string inner;
  Zip zip = outer;
  if (wire::ExtensionOfName(path) == ".zip") {
    inner = outer.Read(path).value_or("");
    zip = Zip(Input{input.limits, inner});
    path = MainPathOf(zip);
  }
  Output output{zip.Read(path).value_or("")};
  const auto take =
      [&](const wire::NamedFile& file) -> absl::StatusOr<std::optional<std::string_view>> {
    std::optional<std::string> bytes = ReadNamedFile(zip, path, file);
    if (!bytes) bytes = ReadFromAnyFolder(outer, file);
    if (bytes && wire::IsUtf8(file.key)) return output.files[file.key] = *std::move(bytes);
    if (file.required)
      return absl::NotFoundError(
          fmt::format("it names {}, which is not in the ZIP", wire::Quoted(file.key)));
    return std::nullopt;
  };
  if (const absl::Status status = wire::VisitNamedFiles(output.file, take); !status.ok())
    throw std::runtime_error(
        fmt::format("{}: {}", wire::Quoted(path), std::string(status.message())));
  return output;
}

}  // namespace scenecast::convert
