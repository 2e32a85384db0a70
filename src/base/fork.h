/* State that a forked child does not inherit. */
#ifndef KFDRT_BASE_FORK_H
#define KFDRT_BASE_FORK_H

/*
 * Mark a static variable, whose first value is all zeros, as one that goes back
 * to zeros in the child of a fork. Another thread may have been changing it, so
 * nothing that it points to is walked or freed. Its zeros are written at each
 * fork, so keep large tables out.
 *
 * gcc passes the name on to the assembler as it is. Adding the section's type
 * there, and commenting out gcc's own, keeps the zeros out of the file.
 */
#ifdef __clang__
#define KFDRT_PER_PROCESS __attribute__((section("kfdrt_per_process")))
#else
#define KFDRT_PER_PROCESS \
	__attribute__((section("kfdrt_per_process, \"aw\", @nobits #")))
#endif

/*
 * Install the handler that calls kfdrt_forget_parent() in every child. Call
 * this before such a variable first changes; loading the options and connecting
 * to KFD both do. It may be repeated. Return: 0 or -ENOMEM.
 */
int kfdrt_watch_forks(void);

/*
 * Register the function that closes this process's descriptors in a child. It
 * runs before the variables are zeroed, so it can still read them. There is
 * only one such function.
 */
void kfdrt_before_forgetting(void (*close_descriptors)(void));

/* Call that function, and zero the variables. */
void kfdrt_forget_parent(void);

#endif
