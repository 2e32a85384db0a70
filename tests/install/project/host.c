/* A HIP program with no kernels, as written for ROCm. It is both C and C++. */
#include <hip/hip_runtime.h>

int main(void)
{
	char text[] = "there and back", back[sizeof(text)] = "";
	void *buffer;

	if (hipMalloc(&buffer, sizeof(text)) ||
	    hipMemcpy(buffer, text, sizeof(text), hipMemcpyHostToDevice) ||
	    hipMemcpy(back, buffer, sizeof(text), hipMemcpyDeviceToHost) ||
	    hipFree(buffer)) {
		fprintf(stderr, "%s\n", hipGetErrorString(hipGetLastError()));
		return 1;
	}
	puts(back);
	return 0;
}
