#include "server/convert/sounds.h"

#include <cstring>
#include <memory>
#include <optional>
#include <vector>

#include <absl/cleanup/cleanup.h>
#include <fmt/format.h>
#include <mpg123.h>
#include <ogg/ogg.h>
#include <sndfile.h>

#include "wire/files/plain_wav.h"

namespace scenecast::convert {
namespace {

template <typename... Arguments>
[[noreturn]] void RefuseSound(fmt::format_string<Arguments...> text, Arguments&&... arguments) {
  throw std::runtime_error(fmt::format(text, std::forward<Arguments>(arguments)...));
}

class WavBuilder {
 public:
  WavBuilder(const Limits& limits, int64_t rate, int channels)
      : limits_(limits), rate_(rate), channels_(channels) {
    if (channels < 1 || channels > 2)
      RefuseSound("it has {} channels; a sound must have 1 or 2", channels);
    if (rate < wire::kLowestSampleRate || rate > wire::kHighestSampleRate) {
      RefuseSound("it has {} samples a second; it must have from {} to {}", rate,
                  wire::kLowestSampleRate, wire::kHighestSampleRate);
    }
  }

  int64_t frames() const {
    return static_cast<int64_t>(file_.size() - wire::kPlainWavHeaderBytes) / 2 / channels_;
  }
  double seconds() const { return SecondsOf(frames()); }

  void Add(std::span<const float> samples) {
    const auto odd = std::ranges::find_if(samples, [](float one) { return !std::isfinite(one); });
    if (odd != samples.end()) {
      RefuseSound("its sample at {:.3f} seconds is not a finite number",
                  SecondsOf(frames() + (odd - samples.begin()) / channels_));
    }
    wire::AppendWavSamples(samples, file_);
    RequireWithin(limits_, &Limits::max_sound_seconds, (frames() + rate_ - 1) / rate_,
                  "or more seconds of sound");
    RequireWithin(limits_, &Limits::max_asset_bytes, file_.size(), "or more bytes of samples");
  }

  // `declared` is how many frames the file says that it has, or 0.
  Output Finish(int64_t declared) {
    if (frames() < declared) {
      RefuseSound("it breaks off after {:.3f} of its {:.3f} seconds", seconds(),
                  SecondsOf(declared));
    }
    if (frames() == 0) RefuseSound("it has no samples");
    file_.replace(0, wire::kPlainWavHeaderBytes,
                  wire::PlainWavHeader(rate_, channels_, frames() * 2 * channels_));
    return {std::move(file_)};
  }

 private:
  double SecondsOf(int64_t frames) const {
    return static_cast<double>(frames) / static_cast<double>(rate_);
  }

  const Limits& limits_;
  const int64_t rate_;
  const int channels_;
  std::string file_ = std::string(wire::kPlainWavHeaderBytes, '\0');
};

void CheckWavChunks(std::string_view file) {
  // A program that writes to a pipe cannot go back to give the length, and leaves one like this.
  constexpr uint32_t kUnknownLength = 0x7fff0000;
  for (size_t at = 12;;) {
    if (at + 8 > file.size()) RefuseSound("it ends at byte {}, before its samples", file.size());
    uint32_t length = 0;
    std::memcpy(&length, &file[at + 4], sizeof(length));
    const bool samples = file.substr(at, 4) == "data";
    if (const size_t left = file.size() - at - 8;
        length > left && !(samples && length >= kUnknownLength))
      RefuseSound("its chunk at byte {} should have {} bytes, but only {} follow", at, length,
                  left);
    if (samples) return;
    at += size_t{8} + length + length % 2;
  }
}

void CheckOggPages(std::string_view file) {
  ogg_sync_state sync;
  ogg_sync_init(&sync);
  const absl::Cleanup release = [&] { ogg_sync_clear(&sync); };
  char* buffer = ogg_sync_buffer(&sync, std::ssize(file));
  if (buffer == nullptr) RefuseSound("it is too large for an Ogg file");
  file.copy(buffer, file.size());
  ogg_sync_wrote(&sync, std::ssize(file));
  ogg_page page;
  for (int64_t at = 0;;) {
    const int64_t length = ogg_sync_pageseek(&sync, &page);
    if (length < 0) RefuseSound("its Ogg page at byte {} is damaged", at);
    if (length == 0) RefuseSound("it is cut short, at the Ogg page at byte {}", at);
    at += length;
    if (ogg_page_eos(&page) == 0) continue;
    if (file.substr(at).starts_with("OggS"))
      RefuseSound("it has a second Ogg stream, at byte {}; it must have only one", at);
    return;
  }
}

// A file in memory, for libsndfile.
struct SoundFileBytes {
  std::string_view bytes;
  sf_count_t place = 0;

  static SoundFileBytes& Of(void* self) { return *static_cast<SoundFileBytes*>(self); }
  static sf_count_t Length(void* self) { return std::ssize(Of(self).bytes); }
  static sf_count_t Tell(void* self) { return Of(self).place; }
  static sf_count_t Seek(sf_count_t offset, int whence, void* self) {
    const sf_count_t from = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? Tell(self) : Length(self);
    return Of(self).place = from + std::clamp(offset, -from, Length(self) - from);
  }
  static sf_count_t Read(void* into, sf_count_t count, void* self) {
    const auto read =
        static_cast<sf_count_t>(Of(self).bytes.copy(static_cast<char*>(into), count, Tell(self)));
    Of(self).place += read;
    return read;
  }
};

Output DecodeWithSndfile(std::string_view bytes, const Limits& limits) {
  SoundFileBytes source{bytes};
  SF_VIRTUAL_IO access{SoundFileBytes::Length, SoundFileBytes::Seek, SoundFileBytes::Read, nullptr,
                       SoundFileBytes::Tell};
  SF_INFO info{};
  const std::unique_ptr<SNDFILE, decltype(&sf_close)> file(
      sf_open_virtual(&access, SFM_READ, &info, &source), sf_close);
  if (file == nullptr) RefuseSound("its header cannot be read: {}", sf_strerror(nullptr));
  WavBuilder wav(limits, info.samplerate, info.channels);
  std::vector<float> block(2048);
  for (sf_count_t read = 1; read > 0;) {
    read = sf_read_float(file.get(), block.data(), std::ssize(block));
    if (sf_error(file.get()) != SF_ERR_NO_ERROR) {
      RefuseSound("it is damaged after {:.3f} seconds: {}", wav.seconds(), sf_strerror(file.get()));
    }
    wav.Add(std::span(block).first(read));
  }
  // A WAV file's chunks have been checked, and the length of compressed ones is only a guess.
  return wav.Finish(info.frames == SF_COUNT_MAX || bytes.starts_with("RIFF") ? 0 : info.frames);
}

// libsndfile reads MP3 too, but it hides damage, and stops at a length that it has only guessed.
Output DecodeMp3(const Input& input) {
  const std::unique_ptr<mpg123_handle, decltype(&mpg123_delete)> owner(mpg123_new(nullptr, nullptr),
                                                                       mpg123_delete);
  mpg123_handle* decoder = owner.get();
  mpg123_param(decoder, MPG123_ADD_FLAGS, MPG123_QUIET | MPG123_FORCE_FLOAT | MPG123_SKIP_ID3V2, 0);
  mpg123_param(decoder, MPG123_RESYNC_LIMIT, -1, 0);
  mpg123_open_feed(decoder);
  mpg123_feed(decoder, reinterpret_cast<const unsigned char*>(input.file.data()),
              input.file.size());
  std::optional<WavBuilder> wav;
  int64_t declared = 0;
  // Where the next frame should start.
  size_t next = 0;
  for (int result = 0;
       (result = mpg123_framebyframe_next(decoder)) != MPG123_NEED_MORE && result != MPG123_DONE;) {
    const auto at = static_cast<size_t>(mpg123_framepos(decoder));
    const std::string_view between = input.file.substr(std::min(next, input.file.size()));
    // Files that were joined have their tags in the middle.
    const bool skipped =
        wav && at != next && !between.starts_with("ID3") && !between.starts_with("TAG");
    if (skipped || (result != MPG123_OK && (wav || result != MPG123_NEW_FORMAT)))
      RefuseSound("its MP3 frame at byte {} is damaged, or of another format", next);
    mpg123_frameinfo frame{};
    mpg123_info(decoder, &frame);
    next = at + frame.framesize;
    if (!wav) {
      wav.emplace(input.limits, frame.rate, frame.mode == MPG123_M_MONO ? 1 : 2);
      // With no size of the file to guess from, a length comes only from a header.
      declared = mpg123_length(decoder);
    }
    off_t number = 0;
    unsigned char* samples = nullptr;
    size_t bytes = 0;
    mpg123_framebyframe_decode(decoder, &number, &samples, &bytes);
    wav->Add({reinterpret_cast<const float*>(samples), bytes / sizeof(float)});
  }
  if (!wav) RefuseSound("it has no whole MP3 frame in its {} bytes", input.file.size());
  return wav->Finish(declared);
}

std::string_view AfterId3Tag(std::string_view file) {
  constexpr size_t kHeaderBytes = 10;
  if (!file.starts_with("ID3") || file.size() < kHeaderBytes) return file;
  size_t length = 0;
  for (const char digit : file.substr(6, 4)) length = length << 7 | (digit & 0x7f);
  return file.substr(std::min(kHeaderBytes + length, file.size()));
}

bool LooksLikeMp3(std::string_view file) {
  file.remove_prefix(std::min(file.find_first_not_of('\0'), file.size()));
  // A frame starts with 11 set bits.
  return file.starts_with("ID3") ||
         (file.size() > 1 && file[0] == '\xff' && static_cast<uint8_t>(file[1]) >= 0xe0);
}

}  // namespace

Output ConvertSound(const Input& input) {
  const std::string_view file = input.file;
  // Some programs give a FLAC file an MP3's tag.
  if (const std::string_view rest = AfterId3Tag(file); rest.starts_with("fLaC"))
    return DecodeWithSndfile(rest, input.limits);
  if (LooksLikeMp3(file)) return DecodeMp3(input);
  if (file.starts_with("RIFF") && file.size() >= 12 && file.substr(8, 4) == "WAVE") {
    CheckWavChunks(file);
  } else if (file.starts_with("OggS")) {
    CheckOggPages(file);
  } else {
    RefuseSound("it does not start as a WAV, Ogg, MP3 or FLAC file does");
  }
  return DecodeWithSndfile(file, input.limits);
}

}  // namespace scenecast::convert
