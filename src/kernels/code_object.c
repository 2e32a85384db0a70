/* Parsing and freeing a code object, and look-ups in it. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/bundle.h"
#include "kernels/parser.h"

int kfdrt_co_fail(struct kfdrt_co_parser *parser, int error, const char *format,
		  ...)
{
	va_list args;

	if (!parser->why_size)
		return error;
	va_start(args, format);
	vsnprintf(parser->why, parser->why_size, format, args);
	va_end(args);

	/* Names come from the file, and the message may reach a terminal. */
	for (char *c = parser->why; *c; c++)
		if (*c < ' ' || *c > '~')
			*c = '?';
	return error;
}

int kfdrt_co_compare_names(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* libelf reads headers in place, wherever the file says that they are. */
static bool headers_are_aligned(const void *file)
{
	Elf64_Ehdr header;

	memcpy(&header, file, sizeof(header));
	return (header.e_phoff | header.e_shoff) % sizeof(uint64_t) == 0;
}

static int check_file(struct kfdrt_co_parser *parser, const void *file,
		      size_t size)
{
	if (size > KFDRT_CO_MAX_FILE)
		return kfdrt_co_fail(parser, -E2BIG,
				     "the code object is larger than %llu GiB",
				     KFDRT_CO_MAX_FILE >> 30);
	if (!headers_are_aligned(file))
		return kfdrt_co_fail(
			parser, -ENOEXEC,
			"the code object's headers are misaligned");
	return 0;
}

static int run_stages(struct kfdrt_co_parser *parser, const void *file,
		      size_t size, struct kfdrt_co_target target)
{
	struct kfdrt_co *object = calloc(1, sizeof(*object));
	int error;

	parser->object = object;
	if (!object || !(object->file = malloc(size)))
		return -ENOMEM;
	memcpy(object->file, file, size);
	object->file_size = size;

	elf_version(EV_CURRENT);
	parser->elf = elf_memory(object->file, size);
	if (!parser->elf)
		return kfdrt_co_fail(parser, -ENOEXEC,
				     "the code object is damaged: %s",
				     elf_errmsg(-1));
	if ((error = kfdrt_co_check_target(parser, target)) ||
	    (error = kfdrt_co_read_segments(parser)) ||
	    (error = kfdrt_co_read_symbols(parser)))
		return error;
	return kfdrt_co_read_metadata(parser);
}

static int parse_file(struct kfdrt_co_parser *parser, const char *name,
		      const void *file, size_t size,
		      struct kfdrt_co_target target)
{
	int error = kfdrt_co_check_file_type(parser, name, file, size);

	if (!error && size == KFDRT_CO_UNKNOWN_SIZE)
		error = kfdrt_co_measure(parser, file, &size);
	if (error || (error = check_file(parser, file, size)))
		return error;
	errno = 0;
	error = run_stages(parser, file, size, target);

	/* Only errno tells whether libelf met damage or ran out of memory. */
	return error && errno == ENOMEM ? -ENOMEM : error;
}

static int parse_bundle(struct kfdrt_co_parser *parser, const void *image,
			size_t size, struct kfdrt_co_target target)
{
	struct kfdrt_bundle_entry entry;
	int error = kfdrt_bundle_find(parser, image, size, target, &entry);

	if (!error)
		error = parse_file(parser, "the code in the bundle",
				   entry.start, entry.size, target);
	free(entry.buffer);
	return error;
}

int kfdrt_co_parse(const void *image, size_t size,
		   struct kfdrt_co_target target, struct kfdrt_co **object,
		   char *why, size_t why_size)
{
	struct kfdrt_co_parser parser = { .why = why, .why_size = why_size };
	int error =
		kfdrt_is_bundle(image, size)
			? parse_bundle(&parser, image, size, target)
			: parse_file(&parser, "the image", image, size, target);

	if (error == -ENOMEM)
		kfdrt_co_fail(&parser, error,
			      "no memory to parse the code object");
	free(parser.descriptors);
	elf_end(parser.elf);
	if (error)
		kfdrt_co_free(parser.object);
	*object = error ? NULL : parser.object;
	return error;
}

void kfdrt_co_free(struct kfdrt_co *object)
{
	if (!object)
		return;
	for (size_t i = 0; i < object->kernel_count; i++) {
		free((void *)object->kernels[i].name);
		free((void *)object->kernels[i].args);
	}
	for (size_t i = 0; i < object->format_count; i++)
		free(object->formats[i].text);
	free(object->formats);
	free(object->kernels);
	free(object->variables);
	free(object->relocations);
	free(object->file);
	free(object);
}

size_t kfdrt_co_kernel_count(const struct kfdrt_co *object)
{
	return object->kernel_count;
}

const struct kfdrt_co_kernel *kfdrt_co_kernel_at(const struct kfdrt_co *object,
						 size_t index)
{
	return index < object->kernel_count ? &object->kernels[index] : NULL;
}

const struct kfdrt_co_kernel *
kfdrt_co_find_kernel(const struct kfdrt_co *object, const char *name)
{
	return bsearch((const void *)&name, object->kernels,
		       object->kernel_count, sizeof(*object->kernels),
		       kfdrt_co_compare_names);
}

size_t kfdrt_co_variable_count(const struct kfdrt_co *object)
{
	return object->variable_count;
}

const struct kfdrt_co_variable *
kfdrt_co_variable_at(const struct kfdrt_co *object, size_t index)
{
	return index < object->variable_count ? &object->variables[index]
					      : NULL;
}

const struct kfdrt_co_variable *
kfdrt_co_find_variable(const struct kfdrt_co *object, const char *name)
{
	return bsearch((const void *)&name, object->variables,
		       object->variable_count, sizeof(*object->variables),
		       kfdrt_co_compare_names);
}
