#include "api/services/printf.h"

#include <limits.h>
#include <stdlib.h>

#define WORD sizeof(uint64_t)
#define FLAGS "-+ #0'"
/* libc allocates as much as a width or precision asks for. */
#define MAX_WIDTH ((int)MIB)

/* The size of ROCm's, which decides when a buffered printf returns -1. */
#define BUFFER_BYTES (4 * MIB)

/* A record's first 4 bytes: these bits, and its whole size above them. */
#define RECORD_TO_STDERR 1
#define RECORD_HASHED 2
#define RECORD_SIZE_SHIFT 2

struct buffer {
	uint32_t used, room;
	char records[];
};

struct arguments {
	const char *at, *end;
	bool missing;
};

static uint64_t take_word(struct arguments *arguments)
{
	uint64_t word = 0;

	if ((size_t)(arguments->end - arguments->at) < WORD) {
		arguments->missing = true;
		return 0;
	}
	memcpy(&word, arguments->at, WORD);
	arguments->at += WORD;
	return word;
}

static const char *take_string(struct arguments *arguments)
{
	const char *string = arguments->at;
	size_t left = arguments->end - string;
	size_t length = strnlen(string, left);

	if (length == left) {
		arguments->missing = true;
		return "";
	}
	arguments->at += min_u64(align_up(length + 1, WORD), left);
	return string;
}

/* A width or precision, from the format's digits or else from an argument. */
static int take_count(const char **format, struct arguments *arguments)
{
	int count = 0;

	if (**format == '*') {
		++*format;
		return (int)take_word(arguments);
	}
	for (; **format >= '0' && **format <= '9'; ++*format)
		if (count <= MAX_WIDTH)
			count = count * 10 + (**format - '0');
	return count;
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"

/*
 * Print the conversion that follows a '%'. libc is given a specification that
 * is built here from checked parts, and never the kernel's own text.
 */
static int convert(FILE *file, const char **format, struct arguments *arguments)
{
	char spec[sizeof("%" FLAGS "*.*lld")] = "%", *end = spec + 1;
	size_t flags = strspn(*format, FLAGS), modifiers;
	int width, precision = -1;
	const char *string = "";
	uint64_t word = 0;
	char conversion;
	double real;

	for (const char *flag = FLAGS; *flag; flag++)
		if (memchr(*format, *flag, flags))
			*end++ = *flag;
	*format += flags;
	width = take_count(format, arguments);
	if (**format == '.') {
		++*format;
		precision = take_count(format, arguments);
	}
	modifiers = strspn(*format, "hlLjztq");
	conversion = (*format)[modifiers];
	if (!conversion || !strchr("diouxXcfFeEgGaAspn", conversion) ||
	    width > MAX_WIDTH || width < -MAX_WIDTH || precision > MAX_WIDTH)
		return -1;

	bool integer = strchr("diouxX", conversion);
	bool wide = integer && modifiers && **format != 'h';

	end = stpcpy(end, wide ? "*.*ll" : "*.*");
	if (integer && !wide)
		end = stpcpy(end, &"hh"[2 - min_u64(modifiers, 2)]);
	*end = conversion;
	*format += modifiers + 1;

	if (conversion == 's')
		string = take_string(arguments);
	else
		word = take_word(arguments);
	if (arguments->missing || conversion == 'n')
		return 0;
	if (conversion == 's')
		return fprintf(file, spec, width, precision, string);
	if (conversion == 'p')
		return fprintf(file, spec, width, precision, (void *)word);
	if (wide)
		return fprintf(file, spec, width, precision, (long long)word);
	if (integer || conversion == 'c')
		return fprintf(file, spec, width, precision, (int)word);
	memcpy(&real, &word, sizeof(real));
	return fprintf(file, spec, width, precision, real);
}

#pragma GCC diagnostic pop

int kfdrt_printf(FILE *file, const char *format, const char *message,
		 size_t size)
{
	struct arguments arguments = { message, message + size, false };
	int64_t total = 0;

	if (!format)
		format = take_string(&arguments);
	if (arguments.missing)
		return -1;
	flockfile(file);
	while (*format && !arguments.missing && total >= 0) {
		size_t length = strcspn(format, "%");
		int64_t written;

		if (length || format[1] == '%') {
			size_t count = max_u64(length, 1);

			written = fwrite(format, 1, count, file) == count
					  ? (int64_t)count
					  : -1;
			format += length ? length : 2;
		} else {
			format++;
			written = convert(file, &format, &arguments);
		}
		total = written < 0 || total + written > INT_MAX
				? -1
				: total + written;
	}
	funlockfile(file);
	return (int)total;
}

struct drain {
	const struct kfdrt_co *object;
	struct buffer *buffer;
};

/* Return: the record's size, or 0 if it makes no sense. */
static size_t print_record(const struct kfdrt_co *object, const char *record,
			   size_t left)
{
	const char *format = NULL;
	uint32_t control;
	size_t size;

	if (left < sizeof(control))
		return 0;
	memcpy(&control, record, sizeof(control));
	size = control >> RECORD_SIZE_SHIFT;
	if (size < sizeof(control) + WORD || size > left)
		return 0;

	struct arguments rest = { record + sizeof(control), record + size,
				  false };

	if (control & RECORD_HASHED &&
	    !(format = kfdrt_co_find_format(object, take_word(&rest))))
		return 0;
	kfdrt_printf(control & RECORD_TO_STDERR ? stderr : stdout, format,
		     rest.at, rest.end - rest.at);
	return size;
}

static void empty(struct buffer *buffer)
{
	buffer->used = 0;
	buffer->room = BUFFER_BYTES - sizeof(*buffer);
}

static int drain(const void *body, struct kfdrt_executor *unused)
{
	const struct drain *step = body;
	size_t used = min_u64(step->buffer->used,
			      BUFFER_BYTES - sizeof(struct buffer));
	/* Another kernel could change a string once its end has been found. */
	char *records = malloc(used + 1);
	size_t at = 0, size = 1;

	(void)unused;
	if (records)
		memcpy(records, step->buffer->records, used);
	empty(step->buffer);
	if (!records)
		return kfdrt_fail_memory();
	for (; at < used && size; at += size)
		size = print_record(step->object, records + at, used - at);
	free(records);
	if (used)
		kfdrt_printf_flush();
	return size ? 0
		    : kfdrt_fail(
			      -EPROTO,
			      "a kernel's printf buffer is damaged at byte %zu, or is OpenCL's",
			      at);
}

int kfdrt_printf_reserve(struct kfdrt_cmdbuf *cmdbuf, uint64_t *address)
{
	struct buffer *buffer =
		kfdrt_arena_alloc(&cmdbuf->pinned, BUFFER_BYTES, KFDRT_PAGE);

	if (!buffer)
		return -ENOMEM;
	empty(buffer);
	*address = (uintptr_t)buffer;
	return 0;
}

/* The step is untracked, so that an unload keeps the formats until it is
 * done. */
int kfdrt_printf_record(struct kfdrt_cmdbuf *cmdbuf,
			const struct kfdrt_co *object, uint64_t buffer)
{
	struct drain step = { object, (struct buffer *)buffer };

	kfdrt_cmdbuf_barrier(cmdbuf);
	return kfdrt_cmdbuf_add_host(cmdbuf,
				     (struct kfdrt_label){ .what = "printf" },
				     COMMAND_BLOCKING | COMMAND_UNTRACKED,
				     drain, &step, sizeof(step));
}
