#include "kernels/msgpack.h"

enum type {
	INVALID,
	NUMBER,
	SIGNED, /* a NUMBER unless negative */
	STRING,
	ARRAY,
	MAP,
	OTHER,
};

/* @value is the number, the count of members or the bytes that follow. */
struct head {
	enum type type;
	uint64_t value;
};

#define FIRST_CODE 0xc0
#define FIRST_NEGATIVE 0xe0

/* clang-format off */
/* Codes from 0xc0: a big-endian value of @width bytes follows, plus @extra. */
static const struct {
	uint8_t type, width, extra;
} codes[FIRST_NEGATIVE - FIRST_CODE] = {
	{ OTHER, 0, 0 }, { INVALID, 0, 0 }, /* nil, unused */
	{ NUMBER, 0, 0 }, { NUMBER, 0, 1 }, /* false, true */
	{ OTHER, 1, 0 }, { OTHER, 2, 0 }, { OTHER, 4, 0 }, /* bin */
	{ OTHER, 1, 1 }, { OTHER, 2, 1 }, { OTHER, 4, 1 }, /* ext */
	{ OTHER, 0, 4 }, { OTHER, 0, 8 }, /* float */
	{ NUMBER, 1, 0 }, { NUMBER, 2, 0 }, { NUMBER, 4, 0 }, { NUMBER, 8, 0 },
	{ SIGNED, 1, 0 }, { SIGNED, 2, 0 }, { SIGNED, 4, 0 }, { SIGNED, 8, 0 },
	{ OTHER, 0, 2 }, { OTHER, 0, 3 }, { OTHER, 0, 5 }, /* fixext */
	{ OTHER, 0, 9 }, { OTHER, 0, 17 },
	{ STRING, 1, 0 }, { STRING, 2, 0 }, { STRING, 4, 0 },
	{ ARRAY, 2, 0 }, { ARRAY, 4, 0 },
	{ MAP, 2, 0 }, { MAP, 4, 0 },
};
/* clang-format on */

static struct head fail(struct kfdrt_msgpack *reader)
{
	reader->failed = true;
	reader->at = reader->end;
	return (struct head){ INVALID, 0 };
}

static struct head decode(struct kfdrt_msgpack *reader)
{
	if (reader->at == reader->end)
		return fail(reader);

	uint8_t code = *reader->at++;

	if (code < 0x80)
		return (struct head){ NUMBER, code };
	if (code < 0xa0)
		return (struct head){ code < 0x90 ? MAP : ARRAY, code & 0xf };
	if (code < FIRST_CODE)
		return (struct head){ STRING, code & 0x1f };
	if (code >= FIRST_NEGATIVE)
		return (struct head){ OTHER, 0 };

	struct head head = { codes[code - FIRST_CODE].type, 0 };
	int width = codes[code - FIRST_CODE].width;

	if (head.type == INVALID || width > reader->end - reader->at)
		return fail(reader);
	if (head.type == SIGNED && *reader->at < 0x80)
		head.type = NUMBER;
	while (width--)
		head.value = head.value << 8 | *reader->at++;
	head.value += codes[code - FIRST_CODE].extra;
	return head;
}

/* No count exceeds the bytes that are left, which bounds callers' loops. */
static struct head read_head(struct kfdrt_msgpack *reader)
{
	struct head head = decode(reader);

	if (head.type != NUMBER && head.type != SIGNED &&
	    head.value > (uint64_t)(reader->end - reader->at))
		return fail(reader);
	return head;
}

static uint32_t expect(struct kfdrt_msgpack *reader, enum type type)
{
	struct head head = read_head(reader);

	if (head.type != type || head.value > UINT32_MAX)
		head = fail(reader);
	return head.value;
}

uint32_t kfdrt_msgpack_map(struct kfdrt_msgpack *reader)
{
	return expect(reader, MAP);
}

uint32_t kfdrt_msgpack_array(struct kfdrt_msgpack *reader)
{
	return expect(reader, ARRAY);
}

uint32_t kfdrt_msgpack_u32(struct kfdrt_msgpack *reader)
{
	return expect(reader, NUMBER);
}

struct kfdrt_msgpack_text kfdrt_msgpack_string(struct kfdrt_msgpack *reader)
{
	size_t size = expect(reader, STRING);
	struct kfdrt_msgpack_text text = { (const char *)reader->at, size };

	reader->at += size;
	return text;
}

void kfdrt_msgpack_skip(struct kfdrt_msgpack *reader)
{
	for (uint64_t items = 1; items && !reader->failed; items--) {
		struct head head = read_head(reader);

		if (head.type == ARRAY)
			items += head.value;
		else if (head.type == MAP)
			items += 2 * head.value;
		else if (head.type == STRING || head.type == OTHER)
			reader->at += head.value;
	}
}
