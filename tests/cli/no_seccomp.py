"""Runs a command as on a host that lets no process install a seccomp filter."""

import ctypes
import errno
import os
import sys

PREFIX = sys.executable, __file__
ALLOW, REFUSE = 0x7FFF0000, 0x00050000 | errno.EPERM
EQUALS, PR_SET_SECCOMP = 4, 22


class Comparison(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_uint),
        ("operator", ctypes.c_int),
        ("value", ctypes.c_uint64),
        ("mask", ctypes.c_uint64),
    )


def main():
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(library.seccomp_init(ALLOW))
    sets_filter = ctypes.byref(Comparison(0, EQUALS, PR_SET_SECCOMP))
    for name, comparisons in ((b"seccomp", 0), (b"prctl", 1)):
        number = library.seccomp_syscall_resolve_name(name)
        assert library.seccomp_rule_add_array(rules, REFUSE, number, comparisons, sets_filter) == 0
    assert library.seccomp_load(rules) == 0
    os.execv(sys.argv[1], sys.argv[1:])


if __name__ == "__main__":
    main()
