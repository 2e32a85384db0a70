/* A dump for programs: every record and packet, as JSON. */
#include "decode/verdict.h"

#include "common/json.h"

static void write_address(struct json *json, const struct dump *dump,
			  const char *key, uint64_t address, uint64_t extent)
{
	json_object(json, key);
	json_hex(json, "address", address);
	json_string(json, "name",
		    dump_name_address(dump, address, extent).text);
	json_end(json);
}

static void write_field(struct json *json, const struct dump *dump,
			const struct field *field)
{
	if (field->type == FIELD_NUMBER)
		json_uint(json, field->name, field->value);
	else if (field->type == FIELD_HEX)
		json_hex(json, field->name, field->value);
	else if (field->type == FIELD_TEXT)
		json_string(json, field->name, field->text);
	else
		write_address(json, dump, field->name, field->value,
			      field->extent);
}

static void write_packet(struct json *json, const struct dump *dump,
			 const struct packet *packet, bool stop)
{
	static const char *const states[] = { [WAIT_MET] = "met",
					      [WAIT_UNKNOWN] = "unknown",
					      [WAIT_UNMET] = "unmet" };

	json_object(json, NULL);
	json_uint(json, "at", packet->at);
	json_string(json, "type", packet->name);
	json_bool(json, "stop", stop);
	for (size_t i = 0; i < packet->field_count; i++)
		write_field(json, dump, &packet->fields[i]);
	if (packet->wait != WAIT_NONE) {
		json_string(json, "wait", states[packet->wait]);
		json_string(json, "waits_for", packet->waits_for);
	}
	if (!packet->understood) {
		json_array(json, "words");
		for (size_t i = 0; i < packet->count; i++)
			json_hex(json, NULL, packet->words[i]);
		json_end(json);
	}
	json_end(json);
}

static void write_halt(struct json *json, const struct dump_halt *halt)
{
	if (!halt)
		return;
	json_object(json, "halt");
	json_hex(json, "inactive", halt->inactive);
	json_hex(json, "exceptions", halt->exceptions);
	json_string(json, "cause", halt->cause);
	json_end(json);
}

static void write_queue(struct json *json, const struct dump *dump,
			const struct dump_queue *queue)
{
	struct packet_reader reader = { .dump = dump, .queue = queue };
	struct verdict verdict = judge_queue(dump, queue);
	struct packet packet;

	json_object(json, NULL);
	json_uint(json, "number", queue->number);
	json_int(json, "gpu", queue->gpu);
	json_string(json, "kind", queue->kind);
	json_int(json, "engine", queue->engine);
	json_uint(json, "id", queue->id);
	json_hex(json, "base", queue->base);
	json_uint(json, "size", queue->size);
	json_uint(json, "read", queue->read);
	json_uint(json, "write", queue->write);
	json_string(json, "state", verdict.state);
	json_string(json, "verdict", verdict.text);
	write_halt(json, dump_halt(dump, queue->number));
	json_array(json, "packets");
	for (size_t i = 0; packet_next(&reader, &packet); i++)
		write_packet(json, dump, &packet,
			     verdict.marked && i == verdict.stop);
	json_end(json);
	json_end(json);
}

static void write_gpus(struct json *json, const struct dump *dump)
{
	json_array(json, "gpus");
	DUMP_FOR_EACH(dump_gpu, gpu, dump->gpus)
	{
		json_object(json, NULL);
		json_int(json, "index", gpu->index);
		json_uint(json, "id", gpu->id);
		json_string(json, "name", gpu->name);
		json_end(json);
	}
	json_end(json);
	json_array(json, "faults");
	DUMP_FOR_EACH(dump_fault, fault, dump->faults)
	{
		json_object(json, NULL);
		json_int(json, "gpu", fault->gpu);
		write_address(json, dump, "at", fault->address, 0);
		json_string(json, "cause", fault->cause);
		json_end(json);
	}
	json_end(json);
}

static void write_streams(struct json *json, const struct dump *dump)
{
	json_array(json, "streams");
	DUMP_FOR_EACH(dump_stream, stream, dump->streams)
	{
		json_object(json, NULL);
		json_uint(json, "number", stream->number);
		json_int(json, "gpu", stream->gpu);
		json_uint(json, "submitted", stream->submitted);
		json_uint(json, "published", stream->published);
		json_uint(json, "completed", stream->completed);
		json_uint(json, "backlog", stream->backlog);
		json_end(json);
	}
	json_end(json);
	json_array(json, "signals");
	DUMP_FOR_EACH(dump_signal, signal, dump->signals)
	{
		json_object(json, NULL);
		json_hex(json, "address", signal->address);
		json_int(json, "value", signal->value);
		json_int(json, "stream", signal->stream);
		json_end(json);
	}
	json_end(json);
}

static void write_ranges(struct json *json, const struct dump *dump)
{
	json_array(json, "ranges");
	DUMP_FOR_EACH(dump_range, range, dump->ranges)
	{
		json_object(json, NULL);
		json_hex(json, "start", range->start);
		json_uint(json, "size", range->size);
		json_int(json, "gpu", range->gpu);
		json_string(json, "kind", range->kind);
		json_end(json);
	}
	json_end(json);
}

void dump_write_json(const struct dump *dump, FILE *out)
{
	struct json json = { .out = out };

	json_document(&json, "kfdrt-decode", 1);
	json_string(&json, "error", dump->error[0] ? dump->error : NULL);
	if (dump->error_line)
		json_uint(&json, "error_line", dump->error_line);
	json_string(&json, "reason", dump->reason);
	write_gpus(&json, dump);
	json_array(&json, "queues");
	DUMP_FOR_EACH(dump_queue, queue, dump->queues)
	write_queue(&json, dump, queue);
	json_end(&json);
	write_streams(&json, dump);
	write_ranges(&json, dump);
	json_end(&json);
}
