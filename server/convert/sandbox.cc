#include "server/convert/sandbox.h"

#include <cerrno>
#include <cstring>

#include <absl/cleanup/cleanup.h>
#include <seccomp.h>
#include <sys/resource.h>
#include <unistd.h>

namespace scenecast::convert {

absl::Status EnterSandbox(const Limits& limits) {
  // An answer holds a model and its files, which were at most this large each.
  const uint64_t most_output = 2 * limits.max_asset_bytes + (1 << 20);
  for (const auto& [resource, most] :
       {std::pair(RLIMIT_AS, limits.max_conversion_memory_bytes),
        std::pair(RLIMIT_CPU, limits.max_conversion_seconds + 1),
        std::pair(RLIMIT_FSIZE, most_output), std::pair(RLIMIT_CORE, uint64_t{0})}) {
    rlimit limit{};
    getrlimit(resource, &limit);
    limit.rlim_cur = limit.rlim_max = std::min<rlim_t>(limit.rlim_cur, most);
    if (setrlimit(resource, &limit) != 0)
      return absl::InternalError(std::string("setrlimit: ") + std::strerror(errno));
  }

  // Libraries look for settings that they can do without, so a refusal is an error and no crash.
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
  if (filter == nullptr) return absl::InternalError("libseccomp does not start");
  const absl::Cleanup release = [&] { seccomp_release(filter); };
  int error = 0;
  for (const int call : {SCMP_SYS(brk),          SCMP_SYS(clock_gettime),  SCMP_SYS(exit),
                         SCMP_SYS(exit_group),   SCMP_SYS(futex),          SCMP_SYS(getpid),
                         SCMP_SYS(getrandom),    SCMP_SYS(getrusage),      SCMP_SYS(gettid),
                         SCMP_SYS(gettimeofday), SCMP_SYS(madvise),        SCMP_SYS(mmap),
                         SCMP_SYS(mprotect),     SCMP_SYS(mremap),         SCMP_SYS(munmap),
                         SCMP_SYS(rt_sigaction), SCMP_SYS(rt_sigprocmask), SCMP_SYS(rt_sigreturn),
                         SCMP_SYS(sched_yield),  SCMP_SYS(times),          SCMP_SYS(write)}) {
    if (error == 0) error = seccomp_rule_add(filter, SCMP_ACT_ALLOW, call, 0);
  }
  // For abort.
  const scmp_arg_cmp itself{0, SCMP_CMP_EQ, static_cast<scmp_datum_t>(getpid())};
  if (error == 0)
    error = seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, SCMP_SYS(tgkill), 1, &itself);
  if (error == 0) error = seccomp_load(filter);
  return error == 0 ? absl::OkStatus()
                    : absl::InternalError(std::string("seccomp: ") + std::strerror(-error));
}

}  // namespace scenecast::convert
