#include "explain/batch.h"

#include "common/cli.h"
#include "common/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Lazy entries that are not adjacent start at multiples of this, which keeps
 * their alignment. */
#define GAP_BYTES 4096

/* At one end of a group, entry i is at @first + i * @step. */
struct placement {
	char *first;
	uint64_t step;
};

void explain_check(int error)
{
	if (error)
		exit(cli_fail("%s", kfdrt_last_error()));
}

static void *map_pages(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (memory == MAP_FAILED)
		exit(cli_fail("cannot map %s: %s", text_bytes(size).text,
			      strerror(errno)));
	return memory;
}

static void *allocate(struct end end, size_t size)
{
	struct kfdrt_register_options options = {
		.flags = end.kind == KIND_LAZY ? KFDRT_REGISTER_LAZY : 0
	};
	kfdrt_device *device;
	void *memory;

	explain_check(kfdrt_open(end.gpu, &device));
	if (end.kind == KIND_DEVICE)
		explain_check(kfdrt_alloc_device(device, size, 0, &memory));
	else if (end.kind == KIND_PINNED)
		explain_check(kfdrt_alloc_host(device, size, 0, &memory));
	else if (end.kind == KIND_MANAGED)
		explain_check(kfdrt_alloc_managed(device, size, 0, &memory));
	else
		memory = map_pages(size);
	if (end.kind == KIND_REGISTERED || end.kind == KIND_LAZY)
		explain_check(kfdrt_register(memory, size, &options,
					     sizeof(options)));
	return memory;
}

/*
 * Nothing is copied, so entries can share their memory, and a batch larger than
 * the machine can be planned. Entries in lazily registered memory cannot,
 * because their plan depends on which addresses must be mapped.
 */
static struct placement place(const struct group *group, struct end end)
{
	uint64_t stride = group_stride(group), step = 0;

	if (group->adjacent)
		step = stride;
	else if (end.kind == KIND_LAZY)
		step = (stride / GAP_BYTES + 1) * GAP_BYTES;

	/* An indirect operand takes 8 bytes, whatever the size. */
	char *memory = allocate(end, group->offset + (group->count - 1) * step +
					     stride + sizeof(void *));

	return (struct placement){ memory + group->offset, step };
}

static void list_entries(const struct group *group, struct kfdrt_copy *copies,
			 struct kfdrt_box *boxes)
{
	struct placement dst = place(group, group->to);
	struct placement src = place(group, group->from);

	for (uint64_t i = 0; i < group->count; i++) {
		struct kfdrt_box box = {
			.dst = dst.first + i * dst.step,
			.src = src.first + i * src.step,
			.width = group->width,
			.height = group->height,
			.depth = group->depth,
			.dst_row_pitch = group->pitch,
			.src_row_pitch = group->pitch,
			.flags = group->flags,
		};

		if (boxes)
			boxes[i] = box;
		else
			copies[i] = (struct kfdrt_copy){ .dst = box.dst,
							 .src = box.src,
							 .size = box.width,
							 .flags = box.flags };
	}
}

void plan_groups(kfdrt_stream *stream, const struct group *groups, size_t count,
		 kfdrt_step_visitor *visit, void *context)
{
	struct kfdrt_copy *copies = NULL;
	struct kfdrt_box *boxes = NULL;
	size_t entries = 0, at = 0;
	bool any_box = false;
	int error;

	for (size_t i = 0; i < count; i++) {
		entries += groups[i].count;
		any_box |= groups[i].box;
	}
	if (!entries || entries > KFDRT_MAX_ENTRIES)
		cli_misuse("a batch has from 1 to %zu entries",
			   KFDRT_MAX_ENTRIES);
	if (any_box)
		boxes = cli_need(calloc(entries, sizeof(*boxes)));
	else
		copies = cli_need(calloc(entries, sizeof(*copies)));
	for (size_t i = 0; i < count; at += groups[i++].count)
		list_entries(&groups[i], copies ? copies + at : NULL,
			     boxes ? boxes + at : NULL);
	error = any_box ? kfdrt_plan_boxes(stream, boxes, entries, 0, NULL,
					   visit, context)
			: kfdrt_plan_copies(stream, copies, entries, 0, NULL,
					    visit, context);
	free(boxes);
	free(copies);
	explain_check(error);
}
