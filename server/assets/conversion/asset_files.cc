#include "server/assets/conversion/asset_files.h"

#include "wire/files/formats.h"
#include "wire/protocol/digest.h"
#include "wire/status/status_macros.h"

namespace scenecast::assets {

absl::StatusOr<std::string_view> AssetFiles::Read(const std::string& digest) {
  RETURN_IF_ERROR(store::CheckDigest("sha256", digest));
  ASSIGN_OR_RETURN(store::BlobRef blob, blobs_.Find(digest));
  if (blob == nullptr) return store::MissingAsset("sha256", digest);
  return read_.emplace_back(std::move(blob))->bytes;
}

absl::StatusOr<ModelSource> AssetFiles::Read(const std::string& digest, const Digests& files) {
  ModelSource source;
  ASSIGN_OR_RETURN(source.bytes, Read(digest));
  for (const auto& [key, file] : files) {
    ASSIGN_OR_RETURN(source.files[key], Read(file));
  }
  return source;
}

absl::StatusOr<std::string> AssetFiles::Store(std::string_view bytes) {
  const std::string digest = wire::DigestOf(bytes);
  if (blobs_.Find(digest).value_or(nullptr) == nullptr) {
    ASSIGN_OR_RETURN(const auto upload, blobs_.Begin(digest, bytes.size()));
    RETURN_IF_ERROR(upload->Write(0, bytes));
    RETURN_IF_ERROR(blobs_.Finish(*upload));
  }
  RETURN_IF_ERROR(Read(digest).status());
  converted_.blobs.push_back(read_.back());
  return digest;
}

absl::StatusOr<ModelSource> AssetFiles::Model() {
  using enum wire::ModelFormat;
  v1::Asset& asset = converted_.asset;
  if (const v1::Conversion& known = asset.conversion(); !known.sha256().empty())
    return Read(known.sha256(), known.files());
  ASSIGN_OR_RETURN(ModelSource source, Read(asset.sha256(), asset.files()));
  // A ZIP may hold a 3MF, which is a ZIP too.
  constexpr int kMostSteps = 2;
  Converter::Answer answer;
  for (int step = 0;; ++step) {
    ASSIGN_OR_RETURN(const wire::ModelFormat format, wire::ModelFormatOf(source.bytes));
    if (format == kGltf || format == kObj) break;
    if (converter_ == nullptr)
      return absl::InvalidArgumentError("its conversion has no model; leave the conversion out");
    if (step == kMostSteps) return absl::InvalidArgumentError("it is a ZIP in a ZIP; unpack it");
    ASSIGN_OR_RETURN(
        answer, converter_->Run(format == kStep ? Converter::Job::kStep : Converter::Job::kModel,
                                source.bytes, source.files));
    source = {answer.message.file, answer.message.files};
  }
  if (answer.owner == nullptr) return source;
  v1::Conversion& conversion = *asset.mutable_conversion();
  ASSIGN_OR_RETURN(*conversion.mutable_sha256(), Store(source.bytes));
  for (const auto& [key, bytes] : source.files) {
    ASSIGN_OR_RETURN((*conversion.mutable_files())[key], Store(bytes));
  }
  return Read(conversion.sha256(), conversion.files());
}

absl::Status AssetFiles::ConvertSound() {
  ASSIGN_OR_RETURN(const std::string_view file, Read(converted_.asset.sha256()));
  ASSIGN_OR_RETURN(const Converter::Answer answer, converter_->Run(Converter::Job::kSound, file));
  ASSIGN_OR_RETURN(*converted_.asset.mutable_conversion()->mutable_sha256(),
                   Store(answer.message.file));
  return absl::OkStatus();
}

absl::StatusOr<std::string_view> AssetFiles::Image(std::string_view file) {
  if (wire::ImageFormatOf(file) <= wire::ImageFormat::kBuiltIn) return file;
  const std::string digest = wire::DigestOf(file);
  const auto& known = converted_.asset.conversion().images();
  if (const auto found = known.find(digest); found != known.end()) return Read(found->second);
  incomplete_ = converter_ == nullptr;
  if (incomplete_)
    return absl::InvalidArgumentError(
        "the asset's conversion does not have it; import the file again");
  ASSIGN_OR_RETURN(const Converter::Answer answer, converter_->Run(Converter::Job::kImage, file));
  ASSIGN_OR_RETURN(const std::string stored, Store(answer.message.file));
  (*converted_.asset.mutable_conversion()->mutable_images())[digest] = stored;
  return Read(stored);
}

}  // namespace scenecast::assets
