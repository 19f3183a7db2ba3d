#include "wire/status/errors.h"

#include <absl/strings/cord.h>
#include <absl/strings/escaping.h>
#include <google/protobuf/stubs/common.h>

#include "scenecast/v1/options.pb.h"

namespace scenecast::wire {
namespace {

constexpr char kPayload[] = "type.googleapis.com/scenecast.v1.Error";

v1::Error Describe(v1::Reason reason, const std::string& message) {
  v1::Error error;
  error.set_reason(reason);
  error.set_code(
      v1::Reason_descriptor()->FindValueByNumber(reason)->options().GetExtension(v1::code));
  error.set_message(message);
  return error;
}

}  // namespace

absl::Status Error(v1::Reason reason, const std::string& message) {
  return FromError(Describe(reason, message));
}

absl::Status FieldError(v1::Reason reason, const std::string& field, const std::string& problem) {
  v1::Error error = Describe(reason, field + " " + problem);
  error.set_field(field);
  return FromError(error);
}

absl::Status InField(std::string_view outer_field, const absl::Status& status) {
  if (status.ok()) return status;
  v1::Error error = ToError(status);
  const bool nested = !error.field().empty();
  error.set_message(fmt::format("{}{}{}", outer_field, nested ? "." : ": ", error.message()));
  error.set_field(fmt::format("{}{}{}", outer_field, nested ? "." : "", error.field()));
  return FromError(error);
}

absl::Status InContext(std::string_view context, const absl::Status& status) {
  if (status.ok()) return status;
  v1::Error error = ToError(status);
  error.set_message(fmt::format("{}: {}", context, error.message()));
  return FromError(error);
}

absl::Status InOperation(uint32_t index, std::string_view label, const absl::Status& status) {
  if (status.ok()) return status;
  v1::Error error = ToError(status);
  error.set_operation(index);
  error.set_message(fmt::format("operations[{}] {}: {}", index, label, error.message()));
  return FromError(error);
}

v1::Error ToError(const absl::Status& status) {
  v1::Error error;
  if (const auto payload = status.GetPayload(kPayload)) {
    error.ParseFromString(std::string(*payload));
  }
  error.set_code(status.raw_code());
  error.set_message(std::string(status.message()));
  return error;
}

absl::Status FromError(const v1::Error& error) {
  absl::Status status(
      error.code() == 0 ? absl::StatusCode::kUnknown : static_cast<absl::StatusCode>(error.code()),
      error.message());
  v1::Error details = error;
  details.clear_code();
  details.clear_message();
  if (details.ByteSizeLong() > 0) {
    status.SetPayload(kPayload, absl::Cord(details.SerializeAsString()));
  }
  return status;
}

std::string ReasonName(const absl::Status& status) {
  const v1::Reason reason = ToError(status).reason();
  if (reason == v1::REASON_UNSPECIFIED || !v1::Reason_IsValid(reason)) return "";
  return v1::Reason_Name(reason).substr(std::string_view("REASON_").size());
}

bool IsUtf8(std::string_view text) {
  return google::protobuf::internal::IsStructurallyValidUTF8(text.data(),
                                                             static_cast<int>(text.size()));
}

std::string Quoted(std::string_view text) {
  const std::string head = Shortened(text, 100);

  return '"' + (IsUtf8(head) ? absl::Utf8SafeCEscape(head) : absl::CHexEscape(head)) + '"';
}

std::string Shortened(std::string_view text, size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  while (bytes > 0 && (static_cast<uint8_t>(text[bytes]) & 0xc0) == 0x80) --bytes;
  return std::string(text.substr(0, bytes)) + "...";
}

}  // namespace scenecast::wire
