// Package jail takes away the calling process's access to the machine, for good.
package jail

import (
	"runtime"
	"strings"

	seccomp "github.com/elastic/go-seccomp-bpf"
)

// allowed is what Go's runtime needs, with pipes and the descriptors already open.
// There is no way to open, stat, run or connect to anything. A signal can be sent
// only with tgkill, which the runtime uses on its own threads.
const allowed = `read write close pipe2 fcntl mmap munmap madvise mprotect brk futex clone clone3 rseq set_robust_list
	rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack gettid getpid getppid tgkill nanosleep clock_nanosleep sched_yield
	sched_getaffinity epoll_pwait epoll_ctl epoll_create1 eventfd2 getrandom clock_gettime restart_syscall exit exit_group`

// Enter puts every thread under a seccomp allow-list; any other system call fails with EPERM.
func Enter() error {
	// The runtime would otherwise keep reading the cgroup's CPU limit.
	runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	return seccomp.LoadFilter(seccomp.Filter{
		NoNewPrivs: true,
		Flag:       seccomp.FilterFlagTSync,
		Policy: seccomp.Policy{
			DefaultAction: seccomp.ActionErrno,
			Syscalls:      []seccomp.SyscallGroup{{Action: seccomp.ActionAllow, Names: strings.Fields(allowed)}},
		},
	})
}
