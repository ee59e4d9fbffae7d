"""The system calls that a worker may make. Every other one fails with "not permitted"."""

import errno
import fcntl
import os
import termios
from typing import Any

_CLONE_THREAD = 0x10000

# Not here: sockets, new processes, signals to others, tracing, chmod and its kin, links, and
# memory or disk that the resource limits do not count.
_ALLOWED = """
    read readv pread64 write writev pwrite64 lseek close close_range dup dup2 dup3 ftruncate
    fsync fdatasync
    fstat stat lstat newfstatat statx access faccessat faccessat2 getdents64 getcwd readlink
    readlinkat unlink unlinkat rename renameat renameat2 rmdir chdir fchdir
    mmap munmap mremap mprotect madvise brk mbind
    futex set_robust_list rseq sched_yield sched_getaffinity getcpu membarrier
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer pause
    clock_gettime clock_getres gettimeofday time times getrusage nanosleep clock_nanosleep
    poll ppoll select pselect6
    getpid gettid getppid getuid geteuid getgid getegid getrandom uname sysinfo getrlimit
    exit exit_group
""".split()


def system_call_filter() -> Any:
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow(name: str, *conditions: Any) -> None:
        rules.add_rule(seccomp.ALLOW, name, *conditions)

    for name in _ALLOWED:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
            allow(name)
    # Before its third version, Landlock lets a file be emptied by opening it for reading.
    for mask, value in ((os.O_TRUNC, 0), (os.O_ACCMODE, os.O_WRONLY), (os.O_ACCMODE, os.O_RDWR)):
        allow("openat", seccomp.Arg(2, seccomp.MASKED_EQ, mask, value))
    # A folder that its owner cannot read would hide its files from the limit on disk use.
    allow("umask", seccomp.Arg(0, seccomp.MASKED_EQ, 0o700, 0))
    allow("mkdirat", seccomp.Arg(2, seccomp.MASKED_EQ, 0o700, 0o700))
    if seccomp.resolve_syscall(seccomp.Arch.NATIVE, "mkdir") >= 0:
        allow("mkdir", seccomp.Arg(1, seccomp.MASKED_EQ, 0o700, 0o700))
    # Other fcntl and ioctl commands can make the kernel signal another process.
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC):
        allow("fcntl", seccomp.Arg(1, seccomp.EQ, command))
    for command in (termios.TCGETS, termios.FIOCLEX):
        allow("ioctl", seccomp.Arg(1, seccomp.EQ, command))
    allow("prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))
    allow("clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    # A filter cannot see clone3's flags. "No such call" makes the C library use clone.
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    return rules
