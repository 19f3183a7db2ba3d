#include "wire/files/text_encoding.h"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include "wire/status/errors.h"

namespace scenecast::wire {
namespace {

// The form of UTF-16 or UTF-32 in which the first character is a byte order mark or ASCII, as it is
// in JSON and in OBJ. Empty if there is none. Detectors that go by statistics miss a file that has
// no mark and starts with tabs, or with a comment in another script.
std::string WideEncodingOf(std::string_view bytes) {
  const auto size = static_cast<int32_t>(std::min<size_t>(bytes.size(), 4));
  for (const char* name : {"UTF-32LE", "UTF-32BE", "UTF-16LE", "UTF-16BE"}) {
    const UChar32 first = icu::UnicodeString(bytes.data(), size, name).char32At(0);
    if (first == 0xfeff || (first > 0 && first < 0x80)) return name;
  }
  return "";
}

}  // namespace

absl::StatusOr<std::string_view> ToUtf8(std::string_view bytes, Decoding decoding,
                                        std::string& storage) {
  std::string encoding = WideEncodingOf(bytes);
  if (encoding.empty() && decoding == Decoding::kUnicodeOrLatin1 && !IsUtf8(bytes))
    encoding = "ISO-8859-1";
  std::string_view text = bytes;
  if (!encoding.empty()) {
    UErrorCode error = bytes.size() > INT32_MAX / 2 ? U_INPUT_TOO_LONG_ERROR : U_ZERO_ERROR;
    const icu::LocalUConverterPointer converter(ucnv_open(encoding.c_str(), &error));
    if (decoding == Decoding::kUnicode)
      ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                          &error);
    storage.clear();
    text = icu::UnicodeString(bytes.data(), static_cast<int32_t>(bytes.size()),
                              converter.getAlias(), error)
               .toUTF8String(storage);
    if (U_FAILURE(error) != 0)
      return absl::InvalidArgumentError(
          fmt::format("it is not text: it starts as {}, but does not convert ({})", encoding,
                      u_errorName(error)));
  }
  while (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  return text;
}

}  // namespace scenecast::wire
