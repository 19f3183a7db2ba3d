// What a server takes of the machine, with its render workers.
#pragma once

#include <ctime>
#include <fstream>

#include <scenecast/test_server.h>

#include "tests/support/child_processes.h"

namespace scenecast::bench {

inline std::vector<int> ProcessesOf(const test::TestServer& server) {
  std::vector<int> processes = test::WorkersOf(server.pid());
  processes.push_back(server.pid());
  return processes;
}

// So far, over all the threads of those that live.
inline double CpuMilliseconds(const test::TestServer& server) {
  double sum = 0;
  for (const int process : ProcessesOf(server)) {
    clockid_t clock = 0;
    timespec time{};
    if (clock_getcpuclockid(process, &clock) == 0) clock_gettime(clock, &time);
    sum += static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
  }
  return sum;
}

// A line of a file in /proc, such as "VmHWM:" of "status".
inline double Megabytes(const std::vector<int>& processes, const char* file,
                        const std::string& name) {
  double sum = 0;
  for (const int process : processes) {
    std::ifstream lines("/proc/" + std::to_string(process) + "/" + file);
    double kibibytes = 0;
    for (std::string word; lines >> word;) {
      if (word == name) lines >> kibibytes;
    }
    sum += kibibytes * 1024 / 1e6;
  }
  return sum;
}

// A page that several processes share is divided among them.
inline double ResidentMegabytes(const test::TestServer& server) {
  return Megabytes(ProcessesOf(server), "smaps_rollup", "Pss:");
}

}  // namespace scenecast::bench
