/*
 * Error counts and retired pages, from the package's folder ras. Linux:
 * amdgpu_ras.c. Reading a count makes the driver collect new errors from the
 * firmware and add them to its totals. The totals are never reset by a read.
 */
#include "health/topics.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define BAD_PAGES "ras/gpu_vram_bad_pages"
#define MEMORY_BLOCK "umc"

#define ENABLE_RAS \
	"Check that amdgpu.ras_enable is not 0, and read `sudo dmesg | grep -E 'RAS|ECC'`."

/* A file is BLOCK_err_count, or aca_BLOCK if the driver uses the ACA banks. */
static bool name_block(const char *file, struct error_counts *counts)
{
	const char *suffix = strstr(file, "_err_count");

	if (!strncmp(file, "aca_", strlen("aca_")))
		file += strlen("aca_");
	else if (!suffix || strcmp(suffix, "_err_count") != 0)
		return false;
	snprintf(counts->block, sizeof(counts->block), "%.*s",
		 (int)(suffix ? (size_t)(suffix - file) : strlen(file)), file);
	return true;
}

/* Take the line "KEY: COUNT" off the start of *@text, if it is there. */
static int64_t take_count(const char **text, const char *key)
{
	const char *digits;
	int64_t count;
	char *end;

	if (strncmp(*text, key, strlen(key)) != 0)
		return UNKNOWN;
	digits = *text + strlen(key);
	count = strtoll(digits, &end, 10);
	if (!isdigit((unsigned char)*digits) || count > INT64_MAX / MAX_BLOCKS)
		return UNKNOWN;
	*text = end + strspn(end, "\r\n");
	return count;
}

static int read_block(const struct package *package, const char *name,
		      struct error_counts *counts)
{
	char text[256];
	const char *rest = text;
	int error = read_text(package->root, package_file(package, name).text,
			      text, sizeof(text));

	counts->uncorrectable = take_count(&rest, "ue: ");
	counts->correctable = take_count(&rest, "ce: ");
	counts->deferred = take_count(&rest, "de: ");
	if (!error && !strcmp(text, "Query currently inaccessible"))
		error = -EBUSY;
	else if (!error && (*rest || counts->uncorrectable == UNKNOWN ||
			    counts->correctable == UNKNOWN))
		error = -EBADMSG;
	if (error)
		counts->uncorrectable = counts->correctable = counts->deferred =
			UNKNOWN;
	return error;
}

static int by_block(const void *a, const void *b)
{
	return strcmp(((const struct error_counts *)a)->block,
		      ((const struct error_counts *)b)->block);
}

static bool counts_memory_errors(const struct package *package)
{
	for (unsigned int i = 0; i < package->block_count; i++)
		if (!strcmp(package->blocks[i].block, MEMORY_BLOCK))
			return true;
	return false;
}

/* A total, and the blocks that make it up, as in "2 in gfx, 1 in umc". */
struct tally {
	int64_t total;
	char blocks[200];
};

static void add_to(struct tally *tally, const char *block, int64_t count)
{
	if (count <= 0)
		return;
	text_append(tally->blocks, sizeof(tally->blocks), "%s%" PRId64 " in %s",
		    tally->total ? ", " : "", count, block);
	tally->total += count;
}

static void assess_errors(const struct package *package,
			  struct assessment *topic)
{
	struct tally corrected = { 0 }, lost = { 0 }, deferred = { 0 };
	char names[256] = "";

	for (unsigned int i = 0; i < package->block_count; i++) {
		const struct error_counts *counts = &package->blocks[i];

		if (counts->correctable == UNKNOWN)
			continue;
		add_to(&corrected, counts->block, counts->correctable);
		add_to(&lost, counts->block, counts->uncorrectable);
		add_to(&deferred, counts->block, counts->deferred);
		text_append(names, sizeof(names), "%s%s", *names ? ", " : "",
			    counts->block);
	}
	if (!*names)
		return;
	add_summary(topic, "",
		    "%" PRId64 " uncorrectable and %" PRId64
		    " correctable errors in %s",
		    lost.total, corrected.total, names);
	if (corrected.total)
		add_summary(topic, "; ", "corrected: %s", corrected.blocks);
	if (!counts_memory_errors(package))
		add_summary(
			topic, "; ", "amdgpu does not count %s",
			is_mi300a(package->device_id)
				? "the errors of an APU's memory, which is the host's"
				: "this GPU's memory errors");
	if (lost.total)
		add_problem(
			topic,
			"Data may have been lost since the driver was loaded. Read `sudo dmesg | grep amdgpu`, reset the GPU, and have it replaced if they recur.",
			"uncorrectable errors: %s", lost.blocks);
	if (deferred.total)
		add_problem(
			topic,
			"These could not be corrected either: the data is poisoned, and a program that reads it fails. Read `sudo dmesg | grep amdgpu`, and watch the retired pages.",
			"deferred errors: %s", deferred.blocks);
}

void read_errors(struct package *package)
{
	struct assessment *topic = &package->topics[TOPIC_ERRORS];
	DIR *folder = open_folder(package, topic, "ras");
	const char *file;

	while ((file = next_entry(folder))) {
		struct error_counts *counts =
			&package->blocks[package->block_count];
		struct path name = path_of("ras/%s", file);
		int error;

		if (package->block_count == MAX_BLOCKS ||
		    !name_block(file, counts))
			continue;
		package->block_count++;
		error = read_block(package, name.text, counts);
		if (error)
			add_read_failure(topic, name.text, error);
	}
	qsort(package->blocks, package->block_count, sizeof(package->blocks[0]),
	      by_block);
	if (package->block_count)
		assess_errors(package, topic);
	else
		set_unpublished(package, topic, ENABLE_RAS);
}

void write_errors(const struct package *package, struct json *json)
{
	json_object(json, "blocks");
	for (unsigned int i = 0; i < package->block_count; i++) {
		const struct error_counts *counts = &package->blocks[i];

		json_object(json, counts->block);
		write_value(json, "correctable", counts->correctable, 1);
		write_value(json, "uncorrectable", counts->uncorrectable, 1);
		write_value(json, "deferred", counts->deferred, 1);
		json_end(json);
	}
	json_end(json);
}

/*
 * Count the lines "0xFRAME : 0xSIZE : STATE" by their state, R, P or F. The
 * kernel returns whole lines only, so a read into a nearly full buffer looks
 * like the end of the file. stdio always reads with an empty buffer.
 */
static int count_pages(const struct package *package, int64_t *counts)
{
	static const char states[] = "RPF";
	FILE *file = fopen(
		rooted(package->root, package_file(package, BAD_PAGES).text)
			.text,
		"re");
	char line[64], state[2];
	int error = 0;

	if (!file)
		return -errno;
	while (!error && fgets(line, sizeof(line), file)) {
		if (sscanf(line, "0x%*[0-9a-f] : 0x%*[0-9a-f] : %1[RPF]",
			   state) == 1)
			counts[strchr(states, *state) - states]++;
		else
			error = -EBADMSG;
	}
	if (!error && ferror(file))
		error = -errno;
	fclose(file);
	return error;
}

static void assess_pages(const struct package *package,
			 struct assessment *topic)
{
	add_summary(topic, "",
		    "%" PRId64 " retired, %" PRId64 " pending, %" PRId64
		    " unreservable",
		    package->reserved_pages, package->pending_pages,
		    package->unreservable_pages);
	if (package->pending_pages)
		add_problem(
			topic,
			"amdgpu retires such a page once it is freed. Stop the GPU's users, or reset it.",
			"bad pages that are still in use: %" PRId64,
			package->pending_pages);
	if (package->unreservable_pages)
		add_problem(
			topic,
			"Programs may be given them. Reboot, so that amdgpu reserves them as it starts; if they remain, have the GPU replaced.",
			"bad pages that amdgpu could not reserve: %" PRId64,
			package->unreservable_pages);
}

void read_pages(struct package *package)
{
	struct assessment *topic = &package->topics[TOPIC_PAGES];
	int64_t counts[3] = { 0 };
	int error = count_pages(package, counts);
	bool empty = !counts[0] && !counts[1] && !counts[2];

	/* The file is also empty if the driver does not watch the memory. */
	if (!error && empty &&
	    (is_virtual_function(package->device_id) ||
	     !counts_memory_errors(package)))
		error = -ENOENT;
	package->reserved_pages = error ? UNKNOWN : counts[0];
	package->pending_pages = error ? UNKNOWN : counts[1];
	package->unreservable_pages = error ? UNKNOWN : counts[2];
	if (!error)
		assess_pages(package, topic);
	else if (error != -ENOENT)
		add_read_failure(topic, BAD_PAGES, error);
	else if (is_mi300a(package->device_id))
		set_not_applicable(
			topic,
			"not kept by amdgpu, as an APU's memory is the host's");
	else
		set_unpublished(
			package, topic,
			counts_memory_errors(package)
				? "Check that amdgpu.bad_page_threshold is not 0, which turns retirement off."
				: ENABLE_RAS);
}

void write_pages(const struct package *package, struct json *json)
{
	write_value(json, "reserved", package->reserved_pages, 1);
	write_value(json, "pending", package->pending_pages, 1);
	write_value(json, "unreservable", package->unreservable_pages, 1);
}
