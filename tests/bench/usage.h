// What a server's process takes of the machine.
#pragma once

#include <ctime>
#include <fstream>

#include <scenecast/test_server.h>

namespace scenecast::bench {

// So far, over all its threads.
inline double CpuMilliseconds(const test::TestServer& server) {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(server.pid(), &clock) == 0) clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}

// A line of the process's status, such as "VmRSS:".
inline double Megabytes(const test::TestServer& server, const std::string& name) {
  std::ifstream status("/proc/" + std::to_string(server.pid()) + "/status");
  double kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == name) status >> kibibytes;
  }
  return kibibytes * 1024 / 1e6;
}

}  // namespace scenecast::bench
