/* What a code object says of the services that its kernels need. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/parser.h"

/* s_sendmsg sendmsg(MSG_INTERRUPT), with which a wave wakes the host. */
#define SEND_INTERRUPT 0xbf900001

/* HIP's entries read "0:0:HASH,FORMAT". OpenCL's start with other numbers. */
#define FORMAT_PREFIX "0:0:"

static int add_format(struct kfdrt_co *object, struct kfdrt_msgpack_text entry)
{
	size_t count = object->format_count, prefix = strlen(FORMAT_PREFIX);
	struct kfdrt_co_format format;
	char *comma;

	if (entry.size < prefix ||
	    memcmp(entry.bytes, FORMAT_PREFIX, prefix) != 0)
		return 0;
	/* The array doubles whenever its length is a power of two. */
	if (!(count & (count - 1))) {
		void *grown = reallocarray(object->formats, 2 * count + 1,
					   sizeof(format));

		if (!grown)
			return -ENOMEM;
		object->formats = grown;
	}
	format.text = strndup(entry.bytes + prefix, entry.size - prefix);
	if (!format.text)
		return -ENOMEM;
	format.hash = strtoull(format.text, &comma, 16);
	comma += *comma == ',';
	memmove(format.text, comma, strlen(comma) + 1);
	object->formats[object->format_count++] = format;
	return 0;
}

int kfdrt_co_read_formats(struct kfdrt_co *object, struct kfdrt_msgpack *reader)
{
	int error = 0;

	for (uint32_t n = kfdrt_msgpack_array(reader);
	     n && !error && !reader->failed; n--)
		error = add_format(object, kfdrt_msgpack_string(reader));
	return error;
}

static int compare_hashes(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

const char *kfdrt_co_find_format(const struct kfdrt_co *object, uint64_t hash)
{
	const struct kfdrt_co_format *found =
		object->formats
			? bsearch(&hash, object->formats, object->format_count,
				  sizeof(*found), compare_hashes)
			: NULL;

	return found ? found->text : NULL;
}

static bool can_wake_host(const struct kfdrt_co *object)
{
	const uint32_t instruction = SEND_INTERRUPT;

	for (size_t i = 0; i < object->segment_count; i++) {
		const GElf_Phdr *segment = &object->segments[i];

		if (segment->p_flags & PF_X &&
		    memmem(object->file + segment->p_offset, segment->p_filesz,
			   &instruction, sizeof(instruction)))
			return true;
	}
	return false;
}

/*
 * Compilers list the hostcall buffer and the heap whenever they cannot rule
 * them out: after any indirect call, and in every -O0 build. But printf, assert
 * and malloc all end in an interrupt, so code that sends none needs no thread.
 */
void kfdrt_co_settle_needs(struct kfdrt_co *object)
{
	const uint32_t served = KFDRT_CO_NEEDS_HOSTCALL | KFDRT_CO_NEEDS_HEAP;
	uint32_t needs = 0;

	if (object->formats)
		qsort(object->formats, object->format_count,
		      sizeof(*object->formats), compare_hashes);
	for (size_t i = 0; i < object->kernel_count; i++)
		needs |= object->kernels[i].needs;
	if (!(needs & served) || can_wake_host(object))
		return;
	for (size_t i = 0; i < object->kernel_count; i++)
		object->kernels[i].needs &= ~served;
}
