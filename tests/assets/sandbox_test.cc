// What a converter can do, once a file has taken it over.

#include "server/convert/sandbox.h"

#include <csignal>

#include <fcntl.h>
#include <gtest/gtest.h>
#include <seccomp.h>
#include <sys/socket.h>
#include <sys/stat.h>

namespace scenecast::test {
namespace {

// It exits with the number of the first attempt that is not refused, or else with 0.
void TryToEscape() {
  const pid_t parent = getppid();
  if (!convert::EnterSandbox(Limits()).ok()) std::_Exit(100);
  struct stat status {};
  const std::array<char*, 1> none = {nullptr};
  const std::array results = {open("/", O_RDONLY),
                              stat("/", &status),
                              socket(AF_UNIX, SOCK_STREAM, 0),
                              socket(AF_INET, SOCK_DGRAM, 0),
                              kill(parent, 0),
                              tgkill(parent, parent, 0),
                              fork(),
                              execve("/bin/false", none.data(), none.data())};
  for (size_t i = 0; i < results.size(); ++i) {
    if (results.at(i) != -1) std::_Exit(static_cast<int>(i) + 1);
  }
  std::_Exit(0);
}

TEST(Sandbox, ItRefusesFilesSocketsProgramsAndSignals) {
  EXPECT_EXIT(TryToEscape(), testing::ExitedWithCode(0), "");
}

// As systemd's @system-service does before version 254.
TEST(Sandbox, ItWorksWhereTheCallSeccompIsRefused) {
  const auto under_systemd = [] {
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(seccomp), 0);
    if (seccomp_load(filter) != 0) std::_Exit(101);
    // The library forgets what it has found out of the kernel.
    seccomp_reset(nullptr, 0);
    TryToEscape();
  };
  EXPECT_EXIT(under_systemd(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace scenecast::test
