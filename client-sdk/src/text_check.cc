#include "client-sdk/src/text_check.h"

#include "wire/status/errors.h"

namespace scenecast {

using google::protobuf::FieldDescriptor;

absl::Status CheckText(const google::protobuf::Message& message) {
  const auto& r = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  r.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    if (field->type() != FieldDescriptor::TYPE_STRING && field->message_type() == nullptr) continue;
    const bool list = field->is_repeated();
    for (int i = 0; i < (list ? r.FieldSize(message, field) : 1); ++i) {
      if (field->message_type() != nullptr) {
        RETURN_IF_ERROR(
            wire::InField(field->name(), CheckText(list ? r.GetRepeatedMessage(message, field, i)
                                                        : r.GetMessage(message, field))));
        continue;
      }
      const std::string text =
          list ? r.GetRepeatedString(message, field, i) : r.GetString(message, field);
      if (!wire::IsUtf8(text)) {
        return wire::FieldError(v1::REASON_INVALID_VALUE, field->name(),
                                fmt::format("is {}; it must be UTF-8", wire::Quoted(text)));
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace scenecast
