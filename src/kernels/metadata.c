/* The metadata note, which lists a code object's kernels and their arguments.
 */
#include <errno.h>
#include <stdlib.h>

#include "kernels/parser.h"

#define NOTE_OWNER "AMDGPU"
#define NOTE_METADATA 32
#define HIDDEN_PREFIX "hidden_"
#define MIN_KERNARG_ALIGN 16
#define MAX_KERNARG_ALIGN 4096
#define MAX_WORKGROUP 1024

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Any other hidden argument, such as a global offset, is zero. */
static const struct {
	char name[20];
	uint8_t kind, needs;
} hidden_args[] = {
	{ "block_count_x", KFDRT_ARG_GROUPS, 0 },
	{ "block_count_y", KFDRT_ARG_GROUPS + 1, 0 },
	{ "block_count_z", KFDRT_ARG_GROUPS + 2, 0 },
	{ "group_size_x", KFDRT_ARG_GROUP_SIZE, 0 },
	{ "group_size_y", KFDRT_ARG_GROUP_SIZE + 1, 0 },
	{ "group_size_z", KFDRT_ARG_GROUP_SIZE + 2, 0 },
	{ "remainder_x", KFDRT_ARG_REMAINDER, 0 },
	{ "remainder_y", KFDRT_ARG_REMAINDER + 1, 0 },
	{ "remainder_z", KFDRT_ARG_REMAINDER + 2, 0 },
	{ "grid_dims", KFDRT_ARG_DIMENSIONS, 0 },
	{ "dynamic_lds_size", KFDRT_ARG_DYNAMIC_LDS, 0 },
	{ "shared_base", KFDRT_ARG_LDS_APERTURE, 0 },
	{ "private_base", KFDRT_ARG_SCRATCH_APERTURE, 0 },
	{ "queue_ptr", KFDRT_ARG_QUEUE, 0 },
	{ "hostcall_buffer", KFDRT_ARG_HOSTCALL, KFDRT_CO_NEEDS_HOSTCALL },
	{ "printf_buffer", KFDRT_ARG_PRINTF, KFDRT_CO_NEEDS_PRINTF },
	{ "heap_v1", KFDRT_ARG_HEAP, KFDRT_CO_NEEDS_HEAP },
	{ "multigrid_sync_arg", KFDRT_ARG_GRID_SYNC, 0 },
};

#define FIELD(name) offsetof(struct kfdrt_co_kernel, name)

static const struct {
	char key[28];
	uint32_t field;
} numbers[] = {
	{ ".kernarg_segment_size", FIELD(kernarg_size) },
	{ ".kernarg_segment_align", FIELD(kernarg_align) },
	{ ".group_segment_fixed_size", FIELD(lds_size) },
	{ ".private_segment_fixed_size", FIELD(private_size) },
	{ ".max_flat_workgroup_size", FIELD(max_workgroup) },
	{ ".vgpr_count", FIELD(vgprs) },
	{ ".sgpr_count", FIELD(sgprs) },
};

/*
 * The values in a kernel's map that can be handled only after the whole map has
 * been read.
 */
struct deferred {
	struct kfdrt_msgpack_text name, symbol, kind;
	struct kfdrt_msgpack args;
};

static int malformed(struct kfdrt_co_parser *parser)
{
	return kfdrt_co_fail(parser, -ENOEXEC,
			     "the code object's metadata is malformed");
}

static uint32_t classify(struct kfdrt_msgpack_text kind, uint32_t *needs)
{
	size_t prefix = strlen(HIDDEN_PREFIX);

	if (kind.size < prefix ||
	    memcmp(kind.bytes, HIDDEN_PREFIX, prefix) != 0)
		return KFDRT_ARG_EXPLICIT;
	kind.bytes += prefix;
	kind.size -= prefix;
	for (size_t i = 0; i < COUNT(hidden_args); i++) {
		if (kfdrt_msgpack_is(kind, hidden_args[i].name)) {
			*needs |= hidden_args[i].needs;
			return hidden_args[i].kind;
		}
	}
	return KFDRT_ARG_ZERO;
}

static struct kfdrt_co_arg read_arg(struct kfdrt_msgpack *reader,
				    uint32_t *needs)
{
	struct kfdrt_co_arg arg = { .offset = UINT32_MAX };

	for (uint32_t n = kfdrt_msgpack_map(reader); n && !reader->failed;
	     n--) {
		struct kfdrt_msgpack_text key = kfdrt_msgpack_string(reader);

		if (kfdrt_msgpack_is(key, ".offset"))
			arg.offset = kfdrt_msgpack_u32(reader);
		else if (kfdrt_msgpack_is(key, ".size"))
			arg.size = kfdrt_msgpack_u32(reader);
		else if (kfdrt_msgpack_is(key, ".value_kind"))
			arg.kind =
				classify(kfdrt_msgpack_string(reader), needs);
		else
			kfdrt_msgpack_skip(reader);
	}
	return arg;
}

static int read_args(struct kfdrt_co_parser *parser,
		     struct kfdrt_msgpack *reader,
		     struct kfdrt_co_kernel *kernel)
{
	uint32_t count = kfdrt_msgpack_array(reader);
	struct kfdrt_co_arg *args;

	if (reader->failed || count > KFDRT_CO_MAX_KERNARG)
		return malformed(parser);
	kernel->args = args = calloc(count + 1, sizeof(*args));
	if (!args)
		return -ENOMEM;
	for (uint32_t i = 0; i < count; i++) {
		struct kfdrt_co_arg arg = args[i] =
			read_arg(reader, &kernel->needs);
		bool hidden = arg.kind != KFDRT_ARG_EXPLICIT;

		if (reader->failed)
			return malformed(parser);
		if (!kfdrt_co_fits(arg.offset, arg.size,
				   kernel->kernarg_size) ||
		    (hidden ? arg.size > sizeof(uint64_t)
			    : kernel->hidden_count))
			return kfdrt_co_fail(
				parser, -ENOEXEC,
				"argument %u of kernel %s is misplaced", i,
				kernel->name);
		kernel->hidden_count += hidden;
		kernel->arg_count += !hidden;
		if (!hidden && arg.offset + arg.size > kernel->explicit_size)
			kernel->explicit_size = arg.offset + arg.size;
	}
	kfdrt_co_find_grid_args(kernel);
	return 0;
}

static void read_field(struct kfdrt_msgpack *reader,
		       struct kfdrt_co_kernel *kernel, struct deferred *later)
{
	struct kfdrt_msgpack_text key = kfdrt_msgpack_string(reader);

	for (size_t i = 0; i < COUNT(numbers); i++) {
		if (kfdrt_msgpack_is(key, numbers[i].key)) {
			*(uint32_t *)((char *)kernel + numbers[i].field) =
				kfdrt_msgpack_u32(reader);
			return;
		}
	}
	if (kfdrt_msgpack_is(key, ".name")) {
		later->name = kfdrt_msgpack_string(reader);
	} else if (kfdrt_msgpack_is(key, ".symbol")) {
		later->symbol = kfdrt_msgpack_string(reader);
	} else if (kfdrt_msgpack_is(key, ".kind")) {
		later->kind = kfdrt_msgpack_string(reader);
	} else if (kfdrt_msgpack_is(key, ".uses_dynamic_stack")) {
		kernel->dynamic_stack = kfdrt_msgpack_u32(reader);
	} else if (kfdrt_msgpack_is(key, ".uniform_work_group_size")) {
		kernel->uniform_workgroups = kfdrt_msgpack_u32(reader);
	} else if (kfdrt_msgpack_is(key, ".reqd_workgroup_size")) {
		reader->failed |= kfdrt_msgpack_array(reader) != 3;
		for (int axis = 0; axis < 3; axis++)
			kernel->required_workgroup[axis] =
				kfdrt_msgpack_u32(reader);
	} else {
		if (kfdrt_msgpack_is(key, ".args"))
			later->args = *reader;
		kfdrt_msgpack_skip(reader);
	}
}

static int check_limits(struct kfdrt_co_parser *parser,
			struct kfdrt_co_kernel *kernel)
{
	if (kernel->kernarg_align < MIN_KERNARG_ALIGN)
		kernel->kernarg_align = MIN_KERNARG_ALIGN;
	if (!kernel->max_workgroup || kernel->max_workgroup > MAX_WORKGROUP)
		kernel->max_workgroup = MAX_WORKGROUP;
	if (kernel->kernarg_align & (kernel->kernarg_align - 1))
		return malformed(parser);
	if (kernel->kernarg_size > KFDRT_CO_MAX_KERNARG ||
	    kernel->kernarg_align > MAX_KERNARG_ALIGN)
		return kfdrt_co_fail(
			parser, -E2BIG,
			"the arguments of kernel %s exceed %u bytes or an alignment of %d",
			kernel->name, KFDRT_CO_MAX_KERNARG, MAX_KERNARG_ALIGN);
	return 0;
}

static int read_kernel(struct kfdrt_co_parser *parser,
		       struct kfdrt_msgpack *reader,
		       struct kfdrt_co_kernel *kernel)
{
	struct deferred later = { 0 };
	char *symbol;
	int error;

	for (uint32_t n = kfdrt_msgpack_map(reader); n && !reader->failed; n--)
		read_field(reader, kernel, &later);
	if (reader->failed || !later.name.size || !later.symbol.size)
		return malformed(parser);
	if (kfdrt_msgpack_is(later.kind, "init") ||
	    kfdrt_msgpack_is(later.kind, "fini"))
		return kfdrt_co_fail(
			parser, -ENOTSUP,
			"the code object has global constructors or destructors");

	kernel->name = strndup(later.name.bytes, later.name.size);
	symbol = strndup(later.symbol.bytes, later.symbol.size);
	error = kernel->name && symbol
			? kfdrt_co_read_descriptor(parser, kernel, symbol)
			: -ENOMEM;
	free(symbol);
	if (error || (error = check_limits(parser, kernel)))
		return error;
	return later.args.at ? read_args(parser, &later.args, kernel) : 0;
}

static int read_kernels(struct kfdrt_co_parser *parser,
			struct kfdrt_msgpack *reader)
{
	struct kfdrt_co *object = parser->object;
	int error = 0;

	for (uint32_t n = kfdrt_msgpack_array(reader); n && !error; n--) {
		if (object->kernel_count == parser->descriptor_count)
			return kfdrt_co_fail(
				parser, -ENOEXEC,
				"the code object lists more kernels than it has descriptors");
		error = read_kernel(parser, reader,
				    &object->kernels[object->kernel_count++]);
	}
	return error;
}

static int read_note(struct kfdrt_co_parser *parser, const uint8_t *bytes,
		     size_t size)
{
	struct kfdrt_msgpack reader = { bytes, bytes + size, false };
	int error = 0;

	for (uint32_t n = kfdrt_msgpack_map(&reader);
	     n && !error && !reader.failed; n--) {
		struct kfdrt_msgpack_text key = kfdrt_msgpack_string(&reader);

		if (kfdrt_msgpack_is(key, "amdhsa.kernels"))
			error = read_kernels(parser, &reader);
		else if (kfdrt_msgpack_is(key, "amdhsa.printf"))
			error = kfdrt_co_read_formats(parser->object, &reader);
		else
			kfdrt_msgpack_skip(&reader);
	}
	return !error && reader.failed ? malformed(parser) : error;
}

/* A linker leaves one note for each of its inputs. */
static int read_notes(struct kfdrt_co_parser *parser, Elf_Data *data)
{
	const uint8_t *bytes = data->d_buf;
	size_t at = 0, owner, content;
	GElf_Nhdr note;
	int error = 0;

	while (!error && (at = gelf_getnote(data, at, &note, &owner, &content)))
		if (note.n_type == NOTE_METADATA &&
		    note.n_namesz == sizeof(NOTE_OWNER) &&
		    !memcmp(bytes + owner, NOTE_OWNER, sizeof(NOTE_OWNER)))
			error = read_note(parser, bytes + content,
					  note.n_descsz);
	return error;
}

int kfdrt_co_read_metadata(struct kfdrt_co_parser *parser)
{
	struct kfdrt_co *object = parser->object;
	Elf_Scn *section = NULL;
	size_t budget = object->file_size; /* against sections that overlap */
	int error = 0;

	if (parser->descriptor_count > KFDRT_CO_MAX_KERNELS)
		return kfdrt_co_fail(parser, -E2BIG,
				     "the code object has more than %u kernels",
				     KFDRT_CO_MAX_KERNELS);
	object->kernels =
		calloc(parser->descriptor_count + 1, sizeof(*object->kernels));
	if (!object->kernels)
		return -ENOMEM;
	while (!error && (section = elf_nextscn(parser->elf, section))) {
		GElf_Shdr header;
		Elf_Data *data;

		if (!gelf_getshdr(section, &header) ||
		    header.sh_type != SHT_NOTE)
			continue;
		if (header.sh_size > budget ||
		    !(data = elf_getdata(section, NULL)))
			return malformed(parser);
		budget -= header.sh_size;
		error = read_notes(parser, data);
	}
	if (error)
		return error;
	if (object->kernel_count < parser->descriptor_count)
		return kfdrt_co_fail(
			parser, -ENOEXEC,
			"the code object has kernels with no metadata");
	qsort(object->kernels, object->kernel_count, sizeof(*object->kernels),
	      kfdrt_co_compare_names);
	kfdrt_co_settle_needs(object);
	return 0;
}
