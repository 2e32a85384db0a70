/* A C program that uses the installed HIP layer, with no ROCm. */
#include <kfdrt/hip.h>
#include <stdio.h>

int main(void)
{
	char text[] = "there and back", back[sizeof(text)] = "";
	void *buffer;

	if (hipMalloc(&buffer, sizeof(text)) ||
	    hipMemcpy(buffer, text, sizeof(text), hipMemcpyHostToDevice) ||
	    hipMemcpy(back, buffer, sizeof(text), hipMemcpyDeviceToHost) ||
	    hipFree(buffer)) {
		fprintf(stderr, "%s\n", kfdrt_hip_last_error());
		return 1;
	}
	puts(back);
	return 0;
}
