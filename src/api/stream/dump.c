/* Dumps of the driver's state. docs/dumps.md has the format. */
#include "api/memory/region.h"
#include "api/stream/private.h"
#include "base/options.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define FORMAT_VERSION 1
#define LINE_DWORDS 16
#define AQL_PACKETS_BEFORE 16
#define BYTES_AFTER_READ (256 * KIB)

struct dump {
	FILE *file;
	uint32_t crc;
};

static uint32_t crc32_add(uint32_t crc, const char *text, size_t length)
{
	crc = ~crc;
	for (size_t i = 0; i < length; i++) {
		crc ^= (unsigned char)text[i];
		for (int bit = 0; bit < 8; bit++)
			crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
	}
	return ~crc;
}

__attribute__((format(printf, 2, 3))) static void
put_line(struct dump *dump, const char *format, ...)
{
	char line[KFDRT_ERROR_MAX + 128];
	va_list arguments;
	size_t length;

	va_start(arguments, format);
	vsnprintf(line, sizeof(line) - 1, format, arguments);
	va_end(arguments);
	for (length = 0; line[length]; length++)
		if ((unsigned char)line[length] < ' ')
			line[length] = '?';
	line[length++] = '\n';
	dump->crc = crc32_add(dump->crc, line, length);
	fwrite(line, 1, length, dump->file);
}

static void put_gpus(struct dump *dump)
{
	for (int i = 0; i < KFDRT_MAX_DEVICES; i++) {
		const struct kfdrt_device *device = kfdrt_devices[i];

		if (!device)
			continue;
		put_line(dump, "gpu index=%d id=%u name=%s", i,
			 device->gpu->gpu_id, device->gpu->name);
		if (kfdrt_faulted_gpus() & bit_u64(i))
			put_line(dump,
				 "fault gpu=%d address=0x%" PRIx64 " cause=%s",
				 i, kfdrt_gpu_fault(i)->address,
				 kfdrt_gpu_fault(i)->cause);
	}
}

/* A packet's start, a little before @read, that has not been overwritten. */
static uint64_t first_position(const struct kfdrt_queue *queue, uint64_t read)
{
	uint64_t intact = queue->tail - min_u64(queue->tail, queue->size);
	uint64_t first = read;
	int wanted = 2;

	if (kfdrt_queue_is_aql(queue))
		return max_u64(
			intact,
			read - min_u64(read, AQL_PACKETS_BEFORE *
						     sizeof(union aql_packet)));
	for (uint32_t back = 1;
	     wanted && back <= min_u64(queue->submissions, KFDRT_QUEUE_HISTORY);
	     back++) {
		uint64_t start = queue->starts[(queue->submissions - back) %
					       KFDRT_QUEUE_HISTORY];

		if (start <= read && start >= intact &&
		    read - start <= MIB + BYTES_AFTER_READ) {
			first = start;
			wanted--;
		}
	}
	return first;
}

static void put_halt(struct dump *dump, const struct kfdrt_queue *queue)
{
	struct kfdrt_halt halt = kfdrt_hwqueue_halt(&queue->hw);

	if (halt.cause)
		put_line(dump,
			 "halt queue=%u inactive=0x%" PRIx64
			 " exceptions=0x%" PRIx64 " cause=%s",
			 queue->number, halt.inactive, halt.bits, halt.cause);
}

static void put_queue(void *context, struct kfdrt_queue *queue)
{
	struct dump *dump = context;
	uint64_t read = kfdrt_queue_read(queue);
	uint64_t sane_read =
		align_down(min_u64(read, queue->rung), sizeof(uint32_t));
	uint64_t end = min_u64(queue->rung, sane_read + BYTES_AFTER_READ);

	put_line(
		dump,
		"queue number=%u gpu=%d kind=%s engine=%d id=%u base=%p size=%" PRIu64
		" read=%" PRIu64 " write=%" PRIu64,
		queue->number, queue->hw.gpu->index,
		kfdrt_queue_is_aql(queue) ? "aql" : "sdma", queue->hw.engine,
		queue->hw.id, (void *)queue->ring, queue->size, read,
		queue->rung);
	put_halt(dump, queue);
	for (uint64_t at = first_position(queue, sane_read); at < end;) {
		char words[LINE_DWORDS * 9 + 1];
		uint64_t start = at;

		for (int i = 0; i < LINE_DWORDS && at < end;
		     i++, at += sizeof(uint32_t))
			snprintf(words + 9 * i, 10, " %08" PRIx32,
				 kfdrt_mmio_read((uint32_t *)kfdrt_queue_at(
					 queue, at)));
		put_line(dump, "data at=%" PRIu64 " words=%s", start,
			 words + 1);
	}
}

/* This takes no stream's lock, since a hung thread may be holding one. */
static void put_streams(struct dump *dump)
{
	for (struct kfdrt_stream *s = kfdrt_streams(); s; s = s->next) {
		uint64_t published = s->published;
		uint64_t submitted = kfdrt_timeline_tail(&s->timeline);

		put_line(dump,
			 "stream number=%u gpu=%d submitted=%" PRIu64
			 " published=%" PRIu64 " completed=%" PRIu64
			 " backlog=%" PRIu64,
			 s->number, s->device->gpu->index, submitted, published,
			 kfdrt_timeline_completed(&s->timeline),
			 submitted - published);
		for (const struct kfdrt_era *era = s->timeline.era; era;
		     era = era->older)
			put_line(dump,
				 "signal address=%p value=%" PRId64
				 " stream=%u",
				 (void *)era->signal,
				 kfdrt_signal_value(era->signal), s->number);
	}
}

static void put_range(void *context, uint64_t start, uint64_t size, int gpu,
		      const char *kind)
{
	put_line(context,
		 "range start=0x%" PRIx64 " size=%" PRIu64 " gpu=%d kind=%s",
		 start, size, gpu, kind);
}

/* The text is put together in memory, so that no lock is held over a write. */
static int write_dump(const char *path, const char *reason)
{
	KFDRT_NO_CANCEL;
	char *text = NULL;
	size_t size;
	struct dump dump = { .file = open_memstream(&text, &size) };
	FILE *file = NULL;
	bool failed;
	int error = 0;

	if (!dump.file)
		return kfdrt_fail_memory();
	put_line(&dump, "kfdrt-dump %d", FORMAT_VERSION);
	put_line(&dump, "reason %s", reason);
	put_gpus(&dump);
	kfdrt_each_queue(put_queue, &dump);
	put_streams(&dump);
	kfdrt_each_range(put_range, &dump);
	put_line(&dump, "end crc32=%08" PRIx32, dump.crc);
	failed = ferror(dump.file);
	if (fclose(dump.file) || failed || !(file = fopen(path, "we")))
		error = -errno;
	failed = file && fwrite(text, 1, size, file) != size;
	if (file && (fclose(file) || failed))
		error = -EIO;
	if (error)
		kfdrt_set_error("cannot write the dump %.256s: %m", path);
	free(text);
	return error;
}

int kfdrt_dump(const char *path)
{
	KFDRT_KEEP_OPEN;

	if (kfdrt_is_shut() && kfdrt_open_gpus())
		return kfdrt_fail_shut();
	return path ? write_dump(path, "the program asked for it")
		    : kfdrt_fail_null("path");
}

void kfdrt_dump_on_failure(void)
{
	KFDRT_NO_CANCEL;
	char path[PATH_MAX], part[PATH_MAX + 16], cause[KFDRT_ERROR_MAX];
	int error;

	if (!kfdrt_option_path(OPTION_DUMP, path))
		return;
	snprintf(cause, sizeof(cause), "%s", kfdrt_error_text());
	/* Several threads may fail at once. Each writes a file of its own and
	 * renames it, so that the dump is always one thread's and whole. */
	snprintf(part, sizeof(part), "%s.%d", path, gettid());
	error = write_dump(part, cause);
	if (!error && rename(part, path))
		error = kfdrt_fail(-errno, "cannot write the dump %.256s: %m",
				   path);
	if (error) {
		unlink(part);
		kfdrt_set_error("%s; %s", cause, kfdrt_error_text());
	} else {
		kfdrt_set_error("%s; dumped to %s", cause, path);
	}
}
