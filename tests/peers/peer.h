/*
 * What the programs that drive AMD's runtimes share. They load the runtime
 * with dlopen(), so they build where ROCm is absent.
 */
#ifndef KFDRT_TESTS_PEER_H
#define KFDRT_TESTS_PEER_H

#include <stddef.h>
#include <stdint.h>

#define PEER_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Both runtimes return 0 for success. A failure ends the program. */
#define PEER_CALL(call) peer_require((call) == 0, #call, __LINE__)
#define PEER_REQUIRE(test) peer_require((test), #test, __LINE__)

struct peer_step {
	const char *name;
	void (*run)(void);
};

/* A box of bytes within a larger one, all counts in bytes or rows. */
struct peer_box {
	size_t x, y, z, pitch, rows;
};

_Noreturn void peer_fail(const char *what, int line);

static inline void peer_require(int holds, const char *what, int line)
{
	if (!holds)
		peer_fail(what, line);
}

/* Store the address of the runtime's function @name in *@pointer. */
void peer_bind(void *pointer, const char *name);

/* Fill @size bytes with the pattern of @seed, and require that they hold it. */
void peer_fill(void *buffer, size_t size, uint32_t seed);
void peer_expect(const void *buffer, size_t size, uint32_t seed);

/* What a copy of @extent (width, height, depth) must do, done by the CPU. */
void peer_copy_box(void *dst, const struct peer_box *to, const void *src,
		   const struct peer_box *from, const size_t extent[3]);

/*
 * The whole of main() for `PROGRAM LIBRARY STEP...`: load LIBRARY, call
 * @start, then run the named @steps in the order given.
 */
int peer_main(int argc, char **argv, void (*start)(void),
	      const struct peer_step *steps, size_t count);

#endif
