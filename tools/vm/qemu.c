#include "vm/qemu.h"

#include "common/cli.h"
#include "vm/host.h"
#include "vm/layout.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_WORDS 128
#define SCRATCH_SIZE (16 * GIB)

/*
 * Keep the common, GMC, IH, GFX and SDMA blocks. The security processor, the
 * power controller and the video engines are not emulated, and RAS needs them.
 */
#define BLOCKS "ip_block_mask=0x67 ras_enable=0"

/*
 * A hive asks the security processor for its ids, unless firmware is loaded
 * directly. That block is then not listed, so the same five have other bits.
 */
#define BLOCKS_IN_HIVE "fw_load_type=0 ip_block_mask=0x1f ras_enable=0"

/*
 * An oops ends the machine at once. The checks of timers and of lockups are off
 * because a busy host stalls an emulated CPU for seconds. The rest saves time.
 */
#define KERNEL_OPTIONS                                          \
	"console=ttyS0 printk.devkmsg=on oops=panic panic=-1 "  \
	"hostname=kfdrt-vm firmware_class.path=" JOB_FOLDER " " \
	"no_timer_check tsc=reliable nowatchdog "               \
	"mitigations=off init_on_alloc=0 cryptomgr.notests"

/*
 * Eight BARs of 256 GiB need wide physical addresses. QEMU runs string
 * instructions a byte at a time, so the CPU must not claim that they are fast.
 */
#define CPU                          \
	"max,phys-bits=46,la57=off," \
	"erms=off,fsrm=off,fzrm=off,fsrs=off,fsrc=off"

struct words {
	const char *word[MAX_WORDS];
	unsigned count;
};

static void add(struct words *words, const char *option, const char *value)
{
	words->word[words->count++] = option;
	if (value)
		words->word[words->count++] = value;
}

/*
 * The options go on the kernel's command line, where they also reach an amdgpu
 * that is built in.
 */
static void print_module_options(FILE *line, const char *text)
{
	while (*(text += strspn(text, " "))) {
		int length = strcspn(text, " ");

		fprintf(line, " amdgpu.%.*s", length, text);
		text += length;
	}
}

/*
 * Name the partition mode, because amdgpu otherwise picks one whatever the
 * device is set to.
 */
static void print_partition_mode(FILE *line, const struct board *board)
{
	static const char *const modes[] = { "SPX", "DPX", "TPX", "QPX",
					     "CPX" };

	for (size_t i = 0; i < COUNT_OF(modes); i++)
		if (!strcmp(board->partition_mode, modes[i]))
			fprintf(line, " amdgpu.user_partt_mode=%zu", i);
}

static char *kernel_command_line(const struct vm_options *options)
{
	const struct device_options *device = &options->device;
	size_t size;
	char *text;
	FILE *line = cli_need(open_memstream(&text, &size));

	/* Level 5 still shows warnings. Each line costs the guest time. */
	fprintf(line, KERNEL_OPTIONS " loglevel=%d",
		options->console || options->verbose ? 7 : 5);
	if (device->board->apu)
		fprintf(line, " memmap=%#x$%#x",
			device->packages * RESERVED_SIZE, RESERVED_BASE);
	print_module_options(line, device->hive ? BLOCKS_IN_HIVE : BLOCKS);
	print_partition_mode(line, device->board);
	print_module_options(line, options->xnack ? "noretry=0" : "");
	print_module_options(line, options->module_options);
	fprintf(line, " %s", options->kernel_options);
	host_need(fclose(line), "formatting");
	return text;
}

/* The device maps the guest's memory, which must therefore be a file. */
static void add_nodes(struct words *words, const struct vm_options *options)
{
	const uint64_t nodes = options->numa_nodes, cpus = options->cpus;

	add(words, "-m", host_format("%" PRIu64 "B", options->memory));
	add(words, "-smp",
	    host_format("%" PRIu64 ",sockets=%" PRIu64, cpus,
			nodes > 1 ? cpus : 1));
	for (uint64_t i = 0; i < nodes; i++) {
		add(words, "-object",
		    host_format("memory-backend-memfd,id=ram%" PRIu64
				",share=on,size=%" PRIu64,
				i, options->memory / nodes));
		add(words, "-numa",
		    host_format("node,memdev=ram%" PRIu64 ",cpus=%" PRIu64
				"-%" PRIu64,
				i, i * cpus / nodes,
				(i + 1) * cpus / nodes - 1));
	}
}

static void add_discovery(struct words *words,
			  const struct device_options *device, unsigned package)
{
	uint8_t table[DEVICE_DISCOVERY_SIZE] = { 0 };

	device_discovery(device, table);
	add(words, "-device",
	    host_format("loader,force-raw=on,file=%s,addr=%#x",
			host_path(host_memory_file(table, sizeof(table))),
			RESERVED_BASE + (package + 1) * RESERVED_SIZE -
				DEVICE_DISCOVERY_SIZE));
}

static void add_packages(struct words *words,
			 const struct device_options *device,
			 const int *sockets)
{
	for (unsigned i = 0; i < device->packages; i++) {
		add(words, "-device",
		    host_format("{'driver':'vfio-user-pci','addr':'%x.0',"
				"'rombar':0,'x-msg-timeout':600000,"
				"'socket':{'type':'unix','path':'%s'}}",
				FIRST_SLOT + i, host_path(sockets[i])));
		if (device->board->apu)
			add_discovery(words, device, i);
	}
}

static void add_share(struct words *words, const char *tag, const char *how)
{
	add(words, "-fsdev",
	    host_format("local,id=%s,security_model=none,multidevs=remap,%s",
			tag, how));
	add(words, "-device",
	    host_format("virtio-9p-pci,fsdev=%s,mount_tag=%s", tag, tag));
}

/* A sparse file that has no name. */
static void add_scratch_disk(struct words *words)
{
	char *name = host_temporary_pattern();
	int fd = host_need(mkstemp(name), name);

	unlink(name);
	host_need(ftruncate(fd, SCRATCH_SIZE), "sizing the scratch disk");
	add(words, "-drive",
	    host_format("if=none,id=scratch,format=raw,cache=unsafe,"
			"werror=report,file.locking=off,file.filename=%s",
			host_path(fd)));
	add(words, "-device", "virtio-blk-pci,drive=scratch");
}

static void add_ports(struct words *words, const struct qemu_files *files)
{
	add(words, "-chardev",
	    host_format("socket,id=console,fd=%d", files->console));
	add(words, "-serial", "chardev:console");
	add(words, "-chardev",
	    host_format("socket,id=channel,fd=%d", files->channel));
	add(words, "-device", "virtio-serial-pci,max_ports=2");
	add(words, "-device", "virtserialport,chardev=channel");
}

void qemu_exec(const struct vm_options *options, const struct parts *parts,
	       const struct qemu_files *files)
{
	struct words words = { { parts->qemu }, 1 };

	add(&words, "-nodefaults", NULL);
	add(&words, "-no-user-config", NULL);
	add(&words, "-no-reboot", NULL);
	add(&words, "-display", "none");
	add(&words, "-accel", "tcg");
	/* Linux grants no PCIe atomics below a root port of QEMU's q35. */
	add(&words, "-machine", "pc");
	add(&words, "-cpu", CPU);
	add(&words, "-kernel", parts->kernel);
	add(&words, "-initrd", host_path(files->initramfs));
	add(&words, "-append", kernel_command_line(options));
	add_nodes(&words, options);
	add_packages(&words, &options->device, files->packages);
	add_ports(&words, files);
	add_scratch_disk(&words);
	add_share(&words, "host", "path=/,readonly=on");
	if (strcmp(options->folder, "/") != 0)
		add_share(&words, "folder", "path=.");
	execv(parts->qemu, (char *const *)words.word);
	cli_fail("%s: %m", parts->qemu);
	_exit(EXIT_MACHINE);
}
