#include "server/convert/job.h"

#include <csignal>
#include <cstdio>
#include <filesystem>
#include <fstream>

#include <absl/strings/match.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "server/assets/conversion/message.h"
#include "server/convert/sandbox.h"
#include "wire/files/file_names.h"
#include "wire/files/text_encoding.h"

namespace scenecast::convert {
namespace {

// Empty unless standard input is a file.
std::string_view MapRequest() {
  struct stat status {};
  if (fstat(STDIN_FILENO, &status) != 0) return {};
  const void* bytes = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, STDIN_FILENO, 0);
  if (bytes == MAP_FAILED) return {};
  return {static_cast<const char*>(bytes), static_cast<size_t>(status.st_size)};
}

void GiveWayToTheServer() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  [[maybe_unused]] const int niceness = nice(15);
  // If the machine runs out of memory, the kernel is to kill this first.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  // Libraries catch bad_alloc, and go on with half a model.
  std::set_new_handler([] { std::_Exit(assets::kConverterOutOfMemory); });
}

}  // namespace

const std::pair<const std::string, std::string_view>* Input::Find(const std::string& from,
                                                                  std::string_view name) const {
  const std::string key = wire::KeyOfNamedFile(from, name);
  if (const auto found = files.find(key); found != files.end()) return &*found;
  const auto last_name = [](const std::string& path) { return path.substr(path.rfind('/') + 1); };
  for (const auto& entry : files) {
    if (absl::EqualsIgnoreCase(last_name(entry.first), last_name(key))) return &entry;
  }
  return nullptr;
}

void RequireWithin(const Limits& limits, LimitField field, uint64_t amount, std::string_view what) {
  if (const absl::Status fits = CheckLimit(limits, field, amount, what); !fits.ok())
    throw LimitExceeded(std::string(fits.message()));
}

std::string_view TextOf(std::string_view file, std::string& storage) {
  return wire::ToUtf8(file, wire::Decoding::kUnicodeOrLatin1, storage).value_or(file);
}

void RunJob(const std::function<Output(const Input&)>& convert) {
  const auto request = assets::ConverterMessage::Parse(MapRequest());
  Limits limits;
  if (!request || request->head.size() != sizeof(limits)) {
    std::fputs("Only scenecast-server of the same version starts this program.\n", stderr);
    std::_Exit(2);
  }
  std::memcpy(&limits, request->head.data(), sizeof(limits));
  GiveWayToTheServer();
  // Libraries print what they think of a file.
  const int answer = dup(STDOUT_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  const auto finish = [&](const assets::ConverterMessage& message) {
    std::_Exit(message.WriteTo(answer) ? 0 : 1);
  };
  if (const absl::Status entered = EnterSandbox(limits); !entered.ok())
    finish({assets::kNotConverted, "the converter cannot confine itself on this machine: " +
                                       std::string(entered.message())});
  try {
    const Output output = convert({limits, request->file, request->files});
    RequireWithin(limits, &Limits::max_asset_bytes, output.file.size(),
                  "bytes in the converted file");
    finish({assets::kConverted, output.file, {output.files.begin(), output.files.end()}});
  } catch (const LimitExceeded& error) {
    finish({assets::kOverALimit, error.what()});
  } catch (const std::exception& error) {
    finish({assets::kNotConverted, error.what()});
  }
  std::abort();
}

}  // namespace scenecast::convert
