#include "server/base/telemetry/log.h"

#include <array>

#include <nlohmann/json.hpp>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

namespace scenecast::telemetry {
namespace {

struct Output {
  spdlog::logger logger{"server", std::make_shared<spdlog::sinks::stderr_sink_mt>()};
  bool json = false;
};

Output& TheOutput() {
  static Output output;
  return output;
}

std::string Escaped(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', /*ensure_ascii=*/true,
                                   nlohmann::json::error_handler_t::replace);
}

}  // namespace

void ConfigureLog(bool json, bool verbose) {
  Output& output = TheOutput();
  output.json = json;
  output.logger.set_pattern(
      json ? R"({"time":"%Y-%m-%dT%T.%eZ","level":"%l",%v})" : "%Y-%m-%dT%T.%eZ %l: %v",
      spdlog::pattern_time_type::utc);
  output.logger.set_level(verbose ? spdlog::level::debug : spdlog::level::info);
}

bool LogIsJson() { return TheOutput().json; }

bool LogIsVerbose() { return TheOutput().logger.should_log(spdlog::level::debug); }

void Log(Level level, const char* event,
         std::initializer_list<std::pair<const char*, std::string>> fields) {
  constexpr std::array kLevels = {spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                  spdlog::level::err};
  Output& output = TheOutput();
  const auto severity = kLevels.at(static_cast<size_t>(level));
  if (!output.logger.should_log(severity)) return;
  std::string line = output.json ? "\"event\":" + Escaped(event) : event;
  for (const auto& [name, value] : fields) {
    line += output.json ? fmt::format(",\"{}\":{}", name, Escaped(value))
                        : fmt::format(" {}={}", name, Escaped(value));
  }
  output.logger.log(severity, spdlog::string_view_t(line));
}

}  // namespace scenecast::telemetry
