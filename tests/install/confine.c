/*
 * confine ROOT COMMAND...: run COMMAND as a container would. ROOT becomes its
 * read-only root, it is an ordinary user, and the NUMA calls that Docker's
 * default filter denies fail with EPERM. Exits 77 if the system forbids that.
 */
#include <err.h>
#include <errno.h>
#include <grp.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXIT_SKIP 77
#define NOBODY 65534

#define DENY(call)                                         \
	BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (call), 0, 1), \
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM)

/* The mount lives in a namespace of its own, and ends with the command. */
static void enter_read_only(const char *root, int namespaces)
{
	const unsigned long read_only =
		MS_REMOUNT | MS_BIND | MS_RDONLY | MS_NOSUID | MS_NODEV;

	if (unshare(namespaces) ||
	    mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL))
		err(EXIT_SKIP, "cannot make a mount namespace");
	if (mount(root, root, NULL, MS_BIND, NULL) ||
	    mount(NULL, root, NULL, read_only, NULL) || chroot(root) ||
	    chdir("/"))
		err(EXIT_FAILURE, "cannot enter %s", root);
	if (!mkdir("/probe", 0700) || errno != EROFS)
		errx(EXIT_FAILURE, "the root is not read-only");
}

static void deny_numa_calls(void)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 offsetof(struct seccomp_data, nr)),
		DENY(SYS_mbind),
		DENY(SYS_get_mempolicy),
		DENY(SYS_set_mempolicy),
		DENY(SYS_move_pages),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = { sizeof(rules) / sizeof(rules[0]), rules };

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
		err(EXIT_FAILURE, "cannot filter system calls");
	if (!syscall(SYS_mbind, 0, 0, 0, 0, 0, 0) || errno != EPERM)
		errx(EXIT_FAILURE, "mbind is not denied");
}

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(2, "usage: confine ROOT COMMAND...");
	if (geteuid()) {
		/* The namespace's capabilities end at the exec. */
		enter_read_only(argv[1], CLONE_NEWUSER | CLONE_NEWNS);
	} else {
		enter_read_only(argv[1], CLONE_NEWNS);
		if (setgroups(0, NULL) || setgid(NOBODY) || setuid(NOBODY))
			err(EXIT_FAILURE, "cannot become an ordinary user");
	}
	deny_numa_calls();
	execvp(argv[2], argv + 2);
	err(EXIT_FAILURE, "%s", argv[2]);
}
