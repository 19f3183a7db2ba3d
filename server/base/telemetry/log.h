// The server's log, on standard error. Thread-safe.
#pragma once

#include <initializer_list>
#include <string>
#include <utility>

namespace scenecast::telemetry {

enum class Level { kDebug, kInfo, kWarning, kError };

// Call it before any thread starts. With `json`, each line is an object.
void ConfigureLog(bool json, bool verbose);
bool LogIsJson();
bool LogIsVerbose();

// `event` is our own text. What a client wrote goes in a field, where it is escaped.
void Log(Level level, const char* event,
         std::initializer_list<std::pair<const char*, std::string>> fields = {});

}  // namespace scenecast::telemetry
