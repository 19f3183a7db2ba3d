// RemoteScene's Export and Import. archive.proto defines the file.

#include <fstream>

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl.h>
#include <scenecast/remote_scene.h>

#include "client-sdk/src/connection.h"
#include "conversions.h"
#include "scenecast/v1/archive.pb.h"
#include "wire/protocol/changes.h"
#include "wire/protocol/digest.h"
#include "wire/status/errors.h"

namespace scenecast {
namespace {

constexpr std::string_view kFirstLine = "scenecast archive 1\n";
constexpr std::string_view kAnyVersion = "scenecast archive ";

class ArchiveWriter {
 public:
  explicit ArchiveWriter(const std::filesystem::path& path) : file_(path, std::ios::binary) {
    file_ << kFirstLine;
  }

  bool good() const { return file_.good(); }

  void Add(const v1::ArchivePiece& piece) {
    const std::string bytes = piece.SerializeAsString();
    hasher_.Add(bytes);
    std::array<uint8_t, 10> length{};
    const uint8_t* end =
        google::protobuf::io::CodedOutputStream::WriteVarint64ToArray(bytes.size(), length.data());
    file_.write(reinterpret_cast<const char*>(length.data()), end - length.data()) << bytes;
  }

  void Finish() {
    v1::ArchivePiece last;
    last.set_end(std::exchange(hasher_, {}).Finish());
    Add(last);
    file_.close();
  }

 private:
  std::ofstream file_;
  wire::Hasher hasher_;
};

absl::Status WriteArchive(const Connection& connection, const ExportOptions& options,
                          ArchiveWriter& writer, Exported& exported) {
  const Transport& transport = *connection.transport();
  std::set<std::string> digests;
  v1::ArchivePiece piece;
  v1::ReadSceneRequest read;
  read.set_live(options.live);
  if (options.moment) Convert(*options.moment, *read.mutable_moment());
  RETURN_IF_ERROR(connection.Read(read, [&](v1::ReadSceneResponse& response) {
    exported.left_out_live_state = response.left_out_live_state();
    wire::CollectDigests(response.part(), digests);
    digests.insert(response.live_assets().begin(), response.live_assets().end());
    if (response.live_state().empty()) {
      piece.mutable_part()->Swap(response.mutable_part());
    } else {
      piece.mutable_live_state()->swap(*response.mutable_live_state());
    }
    writer.Add(piece);
  }));
  for (const std::string& digest : digests) {
    piece.set_asset(digest);
    writer.Add(piece);
    v1::DownloadAssetRequest request;
    request.set_scene(connection.scene());
    request.set_sha256(digest);
    // Its size is not known, so it has no deadline. A dead connection still ends it.
    const auto context = transport.NewContext(connection.scene(), std::nullopt);
    const auto reader = transport.upload_stub().DownloadAsset(context.get(), request);
    for (v1::DownloadAssetResponse response; reader->Read(&response);) {
      piece.mutable_data()->swap(*response.mutable_data());
      writer.Add(piece);
    }
    RETURN_IF_ERROR(transport.StatusOf(reader->Finish(), *context));
  }
  writer.Finish();
  return absl::OkStatus();
}

// `take` gets each piece but the last.
absl::Status ReadArchive(const std::filesystem::path& path,
                         const std::function<absl::Status(v1::ArchivePiece&)>& take) {
  std::ifstream file(path, std::ios::binary);
  if (!file) return absl::ErrnoToStatus(errno, "cannot read " + path.string());
  std::string line(kFirstLine.size(), '\0');
  file.read(line.data(), static_cast<std::streamsize>(line.size()));
  if (line != kFirstLine) {
    return absl::InvalidArgumentError(path.string() + (line.starts_with(kAnyVersion)
                                                           ? " is from a newer version of Scenecast"
                                                           : " is not an exported scene"));
  }
  google::protobuf::io::IstreamInputStream input(&file);
  wire::Hasher hasher;
  v1::ArchivePiece piece;
  for (std::string bytes;;) {
    google::protobuf::io::CodedInputStream coded(&input);
    if (int size = 0; !coded.ReadVarintSizeAsInt(&size) || !coded.ReadString(&bytes, size) ||
                      !piece.ParseFromString(bytes))
      break;
    if (piece.has_end()) {
      if (char extra = 0; piece.end() == hasher.Finish() && !coded.ReadRaw(&extra, 1))
        return absl::OkStatus();
      break;
    }
    hasher.Add(bytes);
    RETURN_IF_ERROR(take(piece));
  }
  return absl::DataLossError(path.string() + " is damaged or cut short");
}

// On the messages and not the SDK's structs, so that a field which this build lacks is not dropped.
void AddOperations(v1::Scene& part, v1::CommitRequest& request) {
  for (auto& [id, material] : *part.mutable_materials()) {
    v1::MaterialPatch& patch = *request.add_operations()->mutable_upsert_material();
    patch.set_id(id);
    patch.mutable_material()->Swap(&material);
  }
  for (auto& [id, node] : *part.mutable_nodes()) {
    v1::NodePatch& patch = *request.add_operations()->mutable_upsert_node();
    patch.set_id(id);
    patch.mutable_node()->Swap(&node);
  }
  part.clear_materials();
  part.clear_nodes();
  if (part.ByteSizeLong() > 0)
    request.add_operations()->mutable_update_scene()->mutable_scene()->Swap(&part);
}

}  // namespace

absl::Status RemoteScene::Export(const std::filesystem::path& path) const {
  return Export(path, {}).status();
}

absl::StatusOr<Exported> RemoteScene::Export(const std::filesystem::path& path,
                                             const ExportOptions& options) const {
  Exported exported;
  const std::filesystem::path partial = path.string() + "." + wire::RandomHex(4) + ".partial";
  absl::Status status = connection_->transport()->Retry(Deadline::max(), [&] {
    ArchiveWriter writer(partial);
    if (writer.good()) RETURN_IF_ERROR(WriteArchive(*connection_, options, writer, exported));
    if (writer.good() && std::rename(partial.c_str(), path.c_str()) == 0) return absl::OkStatus();
    return absl::ErrnoToStatus(errno == 0 ? EIO : errno, "cannot write " + path.string());
  });
  std::error_code ignored;
  std::filesystem::remove(partial, ignored);
  RETURN_IF_ERROR(status);
  return exported;
}

absl::StatusOr<CommitResponse> RemoteScene::Import(const std::filesystem::path& path,
                                                   const ApplyOptions& options) const {
  v1::CommitRequest request;
  if (options.replace) request.add_operations()->mutable_clear_scene();
  uint64_t total = 0;
  // All of it is checked before anything is sent.
  RETURN_IF_ERROR(ReadArchive(path, [&](v1::ArchivePiece& piece) {
    if (piece.has_part()) AddOperations(*piece.mutable_part(), request);
    if (piece.has_live_state())
      request.add_operations()->mutable_restore_live_state()->set_data(piece.live_state());
    total += piece.data().size();
    return absl::OkStatus();
  }));
  uint64_t done = 0;
  std::optional<std::string> asset;
  const auto upload = [&] {
    if (!asset) return absl::OkStatus();
    RETURN_IF_ERROR(Upload(*asset).status());
    if (options.progress) options.progress(done += asset->size(), total);
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(ReadArchive(path, [&](const v1::ArchivePiece& piece) {
    if (piece.has_asset()) {
      RETURN_IF_ERROR(upload());
      asset.emplace();
    }
    if (asset) *asset += piece.data();
    return absl::OkStatus();
  }));
  RETURN_IF_ERROR(upload());
  return connection_->Commit(request);
}

}  // namespace scenecast
