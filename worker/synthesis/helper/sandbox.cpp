#include "worker/synthesis/helper/sandbox.hpp"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <cerrno>
#include <csignal>
#include <cstddef>
#include <thread>
#include <vector>

#include "base/descriptor.hpp"

namespace proofmill::helper {
namespace {

#ifdef __x86_64__
constexpr std::uint32_t architecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr std::uint32_t architecture = AUDIT_ARCH_AARCH64;
#else
constexpr std::uint32_t architecture = 0;
#endif

/// PR_SET_PDEATHSIG would fire when the thread that started the helper ends, and the node may outlive that.
void end_with(int channel) {
  std::thread([channel] {
    pollfd watched{channel, POLLRDHUP, 0};
    while (ppoll(&watched, 1, nullptr, nullptr) <= 0) {
    }
    _exit(0);
  }).detach();
}

/// When memory runs out, the kernel should take a helper and spare the node.
void be_killed_first() {
  const Descriptor score(open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC));
  if (score) [[maybe_unused]]
    const ssize_t written = write(score.get(), "1000", 4);
}

void filter_system_calls() {
  constexpr std::uint32_t refuse = SECCOMP_RET_ERRNO | EPERM;
  std::vector<sock_filter> filter;
  const auto load = [&](std::uint32_t offset) { filter.push_back({BPF_LD | BPF_W | BPF_ABS, 0, 0, offset}); };
  const auto answer_if = [&](bool equal, std::uint32_t value, std::uint32_t answer) {
    filter.push_back({BPF_JMP | BPF_JEQ | BPF_K, static_cast<std::uint8_t>(!equal),
                      static_cast<std::uint8_t>(equal), value});
    filter.push_back({BPF_RET | BPF_K, 0, 0, answer});
  };

  load(offsetof(seccomp_data, arch));
  answer_if(false, architecture, refuse);
  load(offsetof(seccomp_data, nr));
  for (const int number :
       {SYS_ppoll,       SYS_recvmsg,         SYS_sendmsg,       SYS_pread64,        SYS_close,
        SYS_mmap,        SYS_munmap,          SYS_mprotect,      SYS_madvise,        SYS_mremap,
        SYS_brk,         SYS_futex,           SYS_rt_sigaction,  SYS_rt_sigprocmask, SYS_rt_sigreturn,
        SYS_sigaltstack, SYS_restart_syscall, SYS_clock_gettime, SYS_getpid,         SYS_gettid,
        SYS_rseq,        SYS_set_robust_list, SYS_exit,          SYS_exit_group}) {
    answer_if(true, static_cast<std::uint32_t>(number), SECCOMP_RET_ALLOW);
  }
  // It may signal itself, to die of a fault.
  answer_if(false, SYS_tgkill, refuse);
  load(offsetof(seccomp_data, args));
  answer_if(false, static_cast<std::uint32_t>(getpid()), refuse);
  filter.push_back({BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW});

  // Without SPEC_ALLOW, kernels before 5.16 slow every load of a filtered process.
  const sock_fprog program{static_cast<unsigned short>(filter.size()), filter.data()};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC | SECCOMP_FILTER_FLAG_SPEC_ALLOW,
          &program);
}

}  // namespace

void enter_sandbox(int channel) {
  prctl(PR_SET_NAME, "proofmill-synth");
  // A terminal or a service manager signals every process, and a node that is told to stop finishes its work.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) std::signal(signal, SIG_IGN);
  const rlimit none{};
  setrlimit(RLIMIT_CORE, &none);
  be_killed_first();
  end_with(channel);
  if (architecture != 0) filter_system_calls();
}

}  // namespace proofmill::helper
