#include <kfdrt.h>
#include <stdio.h>

int main(void)
{
	char text[] = "there and back", back[sizeof(text)] = "";
	kfdrt_device *gpu;
	kfdrt_stream *stream;
	void *buffer;

	if (kfdrt_open(0, &gpu) || kfdrt_stream_create(gpu, 0, &stream) ||
	    kfdrt_alloc_device(gpu, sizeof(text), 0, &buffer) ||
	    kfdrt_copy(stream, buffer, text, sizeof(text), KFDRT_COPY_SHADER) ||
	    kfdrt_copy(stream, back, buffer, sizeof(text), KFDRT_COPY_SDMA) ||
	    kfdrt_stream_wait(stream, KFDRT_FOREVER))
		return fprintf(stderr, "%s\n", kfdrt_last_error()), 1;
	puts(back);
	kfdrt_close(gpu);
}
