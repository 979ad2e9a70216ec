// To report, a sanitizer opens a file and starts a symbolizer, and a synthesis helper's filter forbids both.
// So here the helper gets a filter that allows every call. It is swapped by the linker, so that the product
// has no such switch.

#include <seccomp.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names.
extern "C" {

int __real_seccomp_load(scmp_filter_ctx filter);

int __wrap_seccomp_load(scmp_filter_ctx filter) {
  const int code = seccomp_reset(filter, SCMP_ACT_ALLOW);
  return code == 0 ? __real_seccomp_load(filter) : code;
}
}
// NOLINTEND(bugprone-reserved-identifier)
