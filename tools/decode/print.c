/* A dump for people: the verdicts first, then the evidence. */
#include "decode/verdict.h"

#include "common/table.h"
#include "common/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#define FIELD_COLUMN 15
#define RAW_WORDS 16

/* Text from the dump goes through here, or through a table. */
static __attribute__((format(printf, 4, 5))) void
say(FILE *out, const char *label, int indent, const char *format, ...)
{
	char text[1024];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	text_print_labelled(out, label, indent, text);
}

static struct address_name queue_title(const struct dump_queue *queue)
{
	struct address_name title;

	snprintf(title.text, sizeof(title.text),
		 "Queue %" PRIu64 " (GPU %" PRId64 ", ", queue->number,
		 queue->gpu);
	if (!strcmp(queue->kind, "sdma"))
		text_append(title.text, sizeof(title.text),
			    "SDMA engine %" PRId64 ")", queue->engine);
	else
		text_append(title.text, sizeof(title.text), "%.20s)",
			    strcmp(queue->kind, "aql") ? queue->kind : "AQL");
	return title;
}

static void print_summary(const struct dump *dump, FILE *out)
{
	if (dump->error[0])
		say(out, "Damaged", 9,
		    "only what precedes line %zu can be trusted, if that",
		    dump->error_line);
	say(out, "Reason", 9, "%s",
	    dump->reason[0] ? dump->reason : "not given");
	DUMP_FOR_EACH(dump_gpu, gpu, dump->gpus)
	say(out, "GPU", 9, "%" PRId64 ": %s, id %" PRIu64, gpu->index,
	    gpu->name, gpu->id);
	DUMP_FOR_EACH(dump_fault, fault, dump->faults)
	{
		say(out, "Fault", 9, "on GPU %" PRId64 ": %s", fault->gpu,
		    fault->cause);
		if (fault->address)
			say(out, "", 9, "0x%" PRIx64 ": %s", fault->address,
			    dump_name_address(dump, fault->address, 0).text);
	}
	putc('\n', out);
	if (!dump->queues.count)
		fputs("There were no queues.\n", out);
	DUMP_FOR_EACH(dump_queue, queue, dump->queues)
	say(out, "*", 2, "%s %s", queue_title(queue).text,
	    judge_queue(dump, queue).text);
}

/* Numbers share the packet's first line. Each address gets one of its own. */
static void print_packet(const struct dump *dump, const struct packet *packet,
			 bool stop, FILE *out)
{
	char label[32], line[512] = "";

	snprintf(label, sizeof(label), "%s %10" PRIu64, stop ? "=>" : "  ",
		 packet->at);
	text_append(line, sizeof(line), "%s", packet->name);
	for (size_t i = 0; i < packet->field_count; i++) {
		const struct field *field = &packet->fields[i];

		if (field->type == FIELD_TEXT)
			text_append(line, sizeof(line), " %s=%s", field->name,
				    field->text);
		else if (field->type != FIELD_ADDRESS)
			text_append(line, sizeof(line),
				    field->type == FIELD_HEX ? " %s=0x%" PRIx64
							     : " %s=%" PRIu64,
				    field->name, field->value);
	}
	for (size_t i = 0;
	     !packet->understood && i < packet->count && i < RAW_WORDS; i++)
		text_append(line, sizeof(line), " %08x", packet->words[i]);
	if (!packet->understood && packet->count > RAW_WORDS)
		text_append(line, sizeof(line), " and %zu more",
			    packet->count - RAW_WORDS);
	say(out, label, FIELD_COLUMN, "%s", line);
	for (size_t i = 0; i < packet->field_count; i++) {
		const struct field *field = &packet->fields[i];

		if (field->type == FIELD_ADDRESS)
			say(out, "", FIELD_COLUMN + 2, "%s 0x%" PRIx64 " (%s)",
			    field->name, field->value,
			    dump_name_address(dump, field->value, field->extent)
				    .text);
	}
	if (packet->wait != WAIT_NONE)
		say(out, "", FIELD_COLUMN + 2, "until %s", packet->waits_for);
}

static void print_gap(size_t count, const char *what, FILE *out)
{
	if (count)
		fprintf(out, "%*s(%zu %s%s; --all shows them)\n", FIELD_COLUMN,
			"", count, what, text_plural(count));
}

static void print_queue(const struct dump *dump, const struct dump_queue *queue,
			size_t context, FILE *out)
{
	struct packet_reader reader = { .dump = dump, .queue = queue };
	struct verdict verdict = judge_queue(dump, queue);
	size_t first = verdict.stop > context ? verdict.stop - context : 0;
	struct packet packet;
	size_t index = 0;

	putc('\n', out);
	say(out, "", 0, "%s: KFD id %" PRIu64 ", ring of %s at 0x%" PRIx64,
	    queue_title(queue).text, queue->id, text_bytes(queue->size).text,
	    queue->base);
	fprintf(out, "Read %" PRIu64 " of %" PRIu64 " bytes.%s\n", queue->read,
		queue->write,
		verdict.marked ? " => marks where it stopped." : "");
	print_gap(first, "earlier packet", out);
	for (; (index <= verdict.stop || index - verdict.stop <= context) &&
	       packet_next(&reader, &packet);
	     index++)
		if (index >= first)
			print_packet(dump, &packet,
				     verdict.marked && index == verdict.stop,
				     out);
	print_gap(verdict.packets - index, "later packet", out);
}

static void finish_table(struct table *table, FILE *out)
{
	if (table->count) {
		putc('\n', out);
		table_print(table, out);
	}
	table_free(table);
}

static void print_streams(const struct dump *dump, FILE *out)
{
	static const char *const headings[] = { ">stream",    ">GPU",
						">submitted", ">in rings",
						">completed", ">backlog" };
	struct table table = { .headings = headings,
			       .columns = COUNT_OF(headings) };

	DUMP_FOR_EACH(dump_stream, stream, dump->streams)
	{
		table_cell(&table, "%" PRIu64, stream->number);
		table_cell(&table, "%" PRId64, stream->gpu);
		table_cell(&table, "%" PRIu64, stream->submitted);
		table_cell(&table, "%" PRIu64, stream->published);
		table_cell(&table, "%" PRIu64, stream->completed);
		table_cell(&table, "%" PRIu64, stream->backlog);
	}
	finish_table(&table, out);
}

static void print_signals(const struct dump *dump, FILE *out)
{
	static const char *const headings[] = { "signal", ">value", ">stream" };
	struct table table = { .headings = headings,
			       .columns = COUNT_OF(headings) };

	DUMP_FOR_EACH(dump_signal, signal, dump->signals)
	{
		table_cell(&table, "0x%" PRIx64, signal->address);
		table_cell(&table, "%" PRId64, signal->value);
		table_cell(&table, "%" PRId64, signal->stream);
	}
	finish_table(&table, out);
}

static void print_ranges(const struct dump *dump, size_t context, FILE *out)
{
	static const char *const headings[] = { "address", ">size", ">GPU",
						"what" };
	struct table table = { .headings = headings,
			       .columns = COUNT_OF(headings) };
	size_t shown = 0;

	DUMP_FOR_EACH(dump_range, range, dump->ranges)
	{
		if (shown / 2 >= context)
			break;
		table_cell(&table, "0x%" PRIx64, range->start);
		table_cell(&table, "%s", text_bytes(range->size).text);
		if (range->gpu >= 0)
			table_cell(&table, "%" PRId64, range->gpu);
		else
			table_cell(&table, "-");
		table_cell(&table, "%s", range->kind);
		shown++;
	}
	finish_table(&table, out);
	print_gap(dump->ranges.count - shown, "more range", out);
}

void dump_print(const struct dump *dump, size_t context, FILE *out)
{
	print_summary(dump, out);
	DUMP_FOR_EACH(dump_queue, queue, dump->queues)
	print_queue(dump, queue, context, out);
	print_streams(dump, out);
	print_signals(dump, out);
	print_ranges(dump, context, out);
}
