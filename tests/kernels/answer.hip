/* The smallest of kernels, which images.c loads from each kind of file. */
extern "C" __attribute__((global)) void answer(int *out)
{
	*out = 42;
}
