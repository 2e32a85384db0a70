/* kfdrt decode: prints a dump. It needs no GPU. */
#include "commands.h"

#include "common/system.h"
#include "decode/verdict.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct request {
	const char *path;
	uint64_t context;
	bool all, force, json;
};

static int read_dump(const char *path, char **text, size_t *size)
{
	struct stat file;

	if (!stat(path, &file) && (size_t)file.st_size > DUMP_MAX_BYTES)
		return -EFBIG;
	return system_read_file(path, DUMP_MAX_BYTES, text, size);
}

static void complain(const struct request *request, const struct dump *dump)
{
	if (!dump->error_line)
		cli_fail("%s: %s", request->path, dump->error);
	else
		cli_fail("%s, line %zu: %s%s", request->path, dump->error_line,
			 dump->error,
			 dump->found && !request->force
				 ? "\n--force prints what can be read of it."
				 : "");
}

static int decode(const struct request *request)
{
	struct dump dump;
	size_t size;
	char *text;
	int error = read_dump(request->path, &text, &size);
	bool whole;

	if (error == -EFBIG)
		return cli_fail("%s is larger than the limit of %zu MiB",
				request->path, DUMP_MAX_BYTES >> 20);
	if (error)
		return cli_fail("%s: %s", request->path, strerror(-error));
	whole = dump_parse(&dump, text, size);
	if (whole || (request->force && dump.found)) {
		if (request->json)
			dump_write_json(&dump, stdout);
		else
			dump_print(&dump,
				   request->all ? SIZE_MAX : request->context,
				   stdout);
	}
	if (!whole)
		complain(request, &dump);
	dump_free(&dump);
	return whole ? EXIT_SUCCESS : EXIT_FAILURE;
}

int cmd_decode(int argc, char **argv)
{
	struct request request = { .context = 32 };
	const struct cli_option options[] = {
		{ "context", "N",
		  "show this many packets on each side of a stop (32)",
		  .number = &request.context },
		{ "all", NULL, "show every packet and the whole address map",
		  .flag = &request.all },
		{ "force", NULL, "print what can be read of a damaged dump",
		  .flag = &request.force },
		{ "json", NULL, "print everything as JSON",
		  .flag = &request.json },
		{ 0 },
	};
	const struct cli_command command = {
		.usage = "[OPTION]... FILE",
		.about =
			"Print a dump packet by packet, with where each queue stopped and what it waits for. FILE may also be a mail or a report that holds a dump, or - for standard input.",
		.notes =
			"A program writes a dump at a hang or fault if KFDRT_DUMP names a file.\nExit status: 0, or 1 if the dump is damaged or cannot be read.",
		.options = options,
		.min_operands = 1,
		.max_operands = 1,
	};

	request.path = argv[cli_parse(&command, argc, argv)];
	return decode(&request);
}
