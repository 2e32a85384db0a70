/* Stands for AMD's libamdhip64 and libhiprtc. It says that it is version 1. */
#include <stdint.h>

int hipRuntimeGetVersion(int *version);
int hipDestroyTextureObject(void);
int hipFromTheFuture(void);
int hiprtcLinkAddData(intptr_t a, intptr_t b, intptr_t c, intptr_t d,
		      intptr_t e, intptr_t f, intptr_t g, intptr_t h);

int hipRuntimeGetVersion(int *version)
{
	*version = 10000000;
	return 0;
}

int hipDestroyTextureObject(void)
{
	return 0;
}

int hipFromTheFuture(void)
{
	return 0;
}

int hiprtcLinkAddData(intptr_t a, intptr_t b, intptr_t c, intptr_t d,
		      intptr_t e, intptr_t f, intptr_t g, intptr_t h)
{
	return (int)(a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h);
}
