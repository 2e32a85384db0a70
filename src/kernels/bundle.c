/*
 * LLVM's clang/docs/ClangOffloadBundler.rst describes the layouts. Numbers are
 * little-endian and unaligned.
 */
#include "kernels/bundle.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "kernels/decompress.h"
#include "kfd/arch.h"

#define BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"
#define COMPRESSED_MAGIC "CCOB"

#define damaged(parser, ...) kfdrt_co_fail(parser, -ENOEXEC, __VA_ARGS__)

/* A read past the end gives 0 and sets @overrun, which stays set. */
struct reader {
	const char *start;
	size_t size, at;
	bool overrun;
};

struct table_row {
	uint64_t offset, size;
	char id[KFDRT_BUNDLE_MAX_ID_BYTES + 1];
};

static void read_bytes(struct reader *reader, void *bytes, size_t count)
{
	if (!kfdrt_co_fits(reader->at, count, reader->size)) {
		reader->overrun = true;
		memset(bytes, 0, count);
		return;
	}
	memcpy(bytes, reader->start + reader->at, count);
	reader->at += count;
}

static uint64_t read_number(struct reader *reader, size_t width)
{
	uint64_t number = 0;

	read_bytes(reader, &number, width);
	return number;
}

static bool skip_magic(struct reader *reader, const char *magic)
{
	if (!kfdrt_co_starts_with(reader->start, reader->size, magic))
		return false;
	reader->at = strlen(magic);
	return true;
}

static bool skip_text(const char **text, const char *prefix)
{
	if (strncmp(*text, prefix, strlen(prefix)) != 0)
		return false;
	*text += strlen(prefix);
	return true;
}

/*
 * Return the target's name, such as gfx942:xnack-, from an id such as
 * hipv4-amdgcn-amd-amdhsa--gfx942:xnack-. Return NULL if the entry is not HIP's
 * code for an AMD GPU.
 */
static const char *target_name(const char *id)
{
	if (!skip_text(&id, "hipv4-") && !skip_text(&id, "hip-"))
		return NULL;
	if (!skip_text(&id, "amdgcn-amd-amdhsa-"))
		return NULL;
	/* The triple's last part is empty, spelled out, or absent. */
	if (!skip_text(&id, "-"))
		skip_text(&id, "unknown-");
	return id;
}

/* Return 0 if code for @name cannot run on @target, and otherwise a score that
 * is higher the more closely it was compiled for it. */
static int rank(const char *name, struct kfdrt_co_target target)
{
	int score;

	if (skip_text(&name, kfdrt_archs[0].name))
		score = 4;
	else if (skip_text(&name, "gfx9-4-generic"))
		score = 1;
	else
		return 0;

	score += skip_text(&name, target.sramecc ? ":sramecc+" : ":sramecc-");
	score += skip_text(&name, target.xnack ? ":xnack+" : ":xnack-");
	return *name ? 0 : score;
}

static int read_row(struct kfdrt_co_parser *parser, struct reader *reader,
		    struct table_row *row)
{
	row->offset = read_number(reader, 8);
	row->size = read_number(reader, 8);

	uint64_t length = read_number(reader, 8);

	if (length > KFDRT_BUNDLE_MAX_ID_BYTES)
		return damaged(
			parser,
			"an id in the bundle is past the limit of %d bytes",
			KFDRT_BUNDLE_MAX_ID_BYTES);
	read_bytes(reader, row->id, length);
	if (reader->overrun)
		return damaged(parser, "the bundle ends within its table");
	if (!kfdrt_co_fits(row->offset, row->size, reader->size))
		return damaged(parser, "an entry lies outside the bundle");

	/* A null byte would end the id early, and might make it match. */
	for (size_t i = 0; i < length; i++)
		if (!row->id[i])
			row->id[i] = '?';
	row->id[length] = '\0';
	return 0;
}

static void add_to_list(char *list, size_t size, const char *name)
{
	size_t used = strlen(list);

	snprintf(list + used, size - used, "%s%.48s", used ? ", " : "", name);
}

static int search(struct kfdrt_co_parser *parser, struct reader *reader,
		  struct kfdrt_co_target target,
		  struct kfdrt_bundle_entry *found)
{
	struct kfdrt_co_target other_mode = { !target.xnack, target.sramecc };
	uint64_t count = read_number(reader, 8);
	bool fits_other_mode = false;
	struct table_row row = { 0 };
	char names[300] = "";
	int best = 0;

	if (reader->overrun)
		return damaged(parser, "the bundle ends within its header");
	if (count > KFDRT_BUNDLE_MAX_ENTRIES)
		return damaged(parser,
			       "the bundle is past the limit of %d entries",
			       KFDRT_BUNDLE_MAX_ENTRIES);

	while (count--) {
		int error = read_row(parser, reader, &row);

		if (error)
			return error;
		/* The host's entry, for one, is empty. */
		if (!row.size)
			continue;

		const char *name = target_name(row.id);

		add_to_list(names, sizeof(names), name ? name : row.id);
		if (!name)
			continue;

		int score = rank(name, target);

		fits_other_mode |= rank(name, other_mode) > 0;
		if (score > best) {
			best = score;
			found->start = reader->start + row.offset;
			found->size = row.size;
		}
	}
	if (best)
		return 0;
	return kfdrt_co_fail(
		parser, -ENODATA,
		"the GPU is %s:sramecc%c:xnack%c, but the bundle has code for %s; compile with --offload-arch=%s%s",
		kfdrt_archs[0].name, target.sramecc ? '+' : '-',
		target.xnack ? '+' : '-', *names ? names : "none",
		kfdrt_archs[0].name,
		fits_other_mode ? kfdrt_co_xnack_advice(target) : "");
}

/* Decompress what @reader holds into *@raw, and make @reader read that. */
static int decompress(struct kfdrt_co_parser *parser, struct reader *reader,
		      void **raw)
{
	unsigned int version = read_number(reader, 2);
	unsigned int method = read_number(reader, 2);

	if (!reader->overrun && (version < 1 || version > 3))
		return damaged(
			parser,
			"the compressed bundle has version %u, not 1 to 3; compile without --offload-compress",
			version);

	size_t width = version == 3 ? 8 : 4;
	uint64_t total =
		version == 1 ? reader->size : read_number(reader, width);
	uint64_t raw_size = read_number(reader, width);

	read_number(reader, 8); /* a hash, which clang uses as a cache key */

	if (reader->overrun || total < reader->at || total > reader->size)
		return damaged(parser, "the compressed bundle is cut short");
	if (method > KFDRT_ZSTD)
		return damaged(parser, "compression method %u is unknown",
			       method);
	if (!raw_size || raw_size > KFDRT_CO_MAX_INPUT)
		return damaged(
			parser,
			"the bundle is empty, or past the limit of 4 GiB");

	int error = kfdrt_decompress(parser, method, reader->start + reader->at,
				     total - reader->at, raw_size, raw);

	*reader = (struct reader){ .start = *raw, .size = raw_size };
	return error;
}

bool kfdrt_is_bundle(const void *image, size_t size)
{
	return kfdrt_co_starts_with(image, size, BUNDLE_MAGIC) ||
	       kfdrt_co_starts_with(image, size, COMPRESSED_MAGIC);
}

int kfdrt_bundle_find(struct kfdrt_co_parser *parser, const void *image,
		      size_t size, struct kfdrt_co_target target,
		      struct kfdrt_bundle_entry *found)
{
	struct reader reader = { .start = image, .size = size };
	int error;

	*found = (struct kfdrt_bundle_entry){ 0 };
	if (size == KFDRT_CO_UNKNOWN_SIZE)
		reader.size = KFDRT_CO_MAX_INPUT;
	if (skip_magic(&reader, COMPRESSED_MAGIC) &&
	    (error = decompress(parser, &reader, &found->buffer)))
		return error;
	if (!skip_magic(&reader, BUNDLE_MAGIC))
		return damaged(parser, "what was compressed is not a bundle");
	return search(parser, &reader, target, found);
}
