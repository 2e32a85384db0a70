/* The protocol is in QEMU's docs/interop/vfio-user.rst. */
#include "vfio_user.h"

#include "interrupts.h"
#include "memory.h"
#include "mmio.h"
#include "pci.h"
#include "reset.h"

#include <errno.h>
#include <linux/vfio.h>
#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define MAX_TRANSFER 4096
#define CAPABILITIES \
	"{\"capabilities\":{\"max_msg_fds\":1,\"max_data_xfer_size\":4096}}"

#define FLAG_REPLY 0x01
#define FLAG_NO_REPLY 0x10
#define FLAG_ERROR 0x20
#define UNMAP_ALL 0x2

enum command {
	NEGOTIATE_VERSION = 1,
	DMA_MAP = 2,
	DMA_UNMAP = 3,
	DEVICE_GET_INFO = 4,
	DEVICE_GET_REGION_INFO = 5,
	DEVICE_GET_IRQ_INFO = 7,
	DEVICE_SET_IRQS = 8,
	REGION_READ = 9,
	REGION_WRITE = 10,
	DEVICE_RESET = 13,
};

struct region_access {
	uint64_t offset;
	uint32_t region, count;
	union {
		uint8_t bytes[MAX_TRANSFER];
		uint32_t words[MAX_TRANSFER / 4];
	};
};

/* A request, which is turned into its reply. */
struct message {
	struct header {
		uint16_t id, command;
		uint32_t size, flags, error;
	} header;
	union {
		struct {
			uint16_t major, minor;
			char capabilities[sizeof(CAPABILITIES)];
		} version;
		struct {
			uint32_t size_of_this, flags;
			uint64_t offset, address, size;
		} map;
		struct {
			uint32_t size_of_this, flags;
			uint64_t address, size;
		} unmap;
		struct {
			uint32_t size_of_this, flags, regions, interrupts;
		} device;
		struct vfio_region_info region;
		struct vfio_irq_info interrupt;
		struct {
			uint32_t size_of_this, flags, index;
		} set_interrupts;
		struct region_access access;
	} body;
	size_t reply_size;
	int received_file, sent_file;
};

union file_space {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof(int))];
};

static uint64_t region_size(const struct package *package, uint32_t region)
{
	switch (region) {
	case PCI_VRAM_BAR:
		return package_bar_size(package);
	case PCI_DOORBELL_BAR:
		return DOORBELL_BAR_SIZE;
	case PCI_REGISTER_BAR:
		return MMIO_REGISTER_BAR_SIZE;
	case VFIO_PCI_CONFIG_REGION_INDEX:
		return PCI_CONFIG_BYTES;
	default:
		return 0;
	}
}

/* QEMU maps VRAM itself. Each access to the other regions is a message. */
static void describe_region(const struct package *package,
			    struct message *message)
{
	struct vfio_region_info *info = &message->body.region;

	*info = (struct vfio_region_info){
		.argsz = sizeof(*info),
		.index = info->index,
		.size = region_size(package, info->index),
	};
	message->reply_size = sizeof(*info);
	if (!info->size)
		return;
	info->flags = VFIO_REGION_INFO_FLAG_READ | VFIO_REGION_INFO_FLAG_WRITE;
	if (info->index == PCI_VRAM_BAR) {
		info->flags |= VFIO_REGION_INFO_FLAG_MMAP;
		message->sent_file = package->vram_file;
	}
}

static void read_region(struct package *package, struct region_access *access)
{
	memset(access->bytes, 0, access->count);
	if (access->region == PCI_VRAM_BAR)
		memcpy(access->bytes, package->vram + access->offset,
		       access->count);
	else if (access->region == VFIO_PCI_CONFIG_REGION_INDEX)
		memcpy(access->bytes, package->config + access->offset,
		       access->count);
	else if (access->region == PCI_REGISTER_BAR)
		for (uint32_t i = 0; i < access->count / 4; i++)
			access->words[i] =
				mmio_read(package, access->offset / 4 + i);
}

static void write_region(struct package *package,
			 const struct region_access *access)
{
	const uint32_t *words = access->words;

	if (access->region == PCI_VRAM_BAR)
		memcpy(package->vram + access->offset, access->bytes,
		       access->count);
	else if (access->region == VFIO_PCI_CONFIG_REGION_INDEX)
		pci_write(package, access->offset, access->bytes,
			  access->count);
	else if (access->region == PCI_REGISTER_BAR)
		for (uint32_t i = 0; i < access->count / 4; i++)
			mmio_write(package, access->offset / 4 + i, words[i]);
	else if (access->count >= 4)
		mmio_doorbell(package, access->offset / 4,
			      join(words[0], access->count > 4 ? words[1] : 0));
}

static int access_region(struct package *package, struct message *message)
{
	struct region_access *access = &message->body.access;
	uint64_t size = region_size(package, access->region);

	if (access->count > MAX_TRANSFER || access->offset >= size ||
	    access->count > size - access->offset)
		return EINVAL;
	message->reply_size = offsetof(struct region_access, bytes);
	if (message->header.command == REGION_WRITE) {
		write_region(package, access);
	} else {
		read_region(package, access);
		message->reply_size += access->count;
	}
	return 0;
}

/*
 * Every package is told of the same RAM. It is mapped once, for the first,
 * since the model's caches know memory by its address in this process.
 */
static int change_guest_ram(const struct package *package,
			    struct message *message)
{
	bool all = message->body.unmap.flags & UNMAP_ALL;

	if (message->header.command == DMA_UNMAP) {
		message->reply_size = sizeof(message->body.unmap);
		if (!package->index)
			memory_remove_guest_ram(message->body.unmap.address,
						all ? UINT64_MAX
						    : message->body.unmap.size);
		return 0;
	}
	/* What comes without a file is a ROM or another device's BAR. */
	if (package->index || message->received_file < 0)
		return 0;
	return memory_add_guest_ram(
		message->body.map.address, message->body.map.size,
		message->received_file, message->body.map.offset);
}

/* Return: 0, or an errno. */
static int answer(struct package *package, struct message *message)
{
	switch (message->header.command) {
	case NEGOTIATE_VERSION:
		message->body.version.major = message->body.version.minor = 0;
		memcpy(message->body.version.capabilities, CAPABILITIES,
		       sizeof(CAPABILITIES));
		message->reply_size =
			2 * sizeof(uint16_t) + sizeof(CAPABILITIES);
		return 0;
	case DMA_MAP:
	case DMA_UNMAP:
		return change_guest_ram(package, message);
	case DEVICE_GET_INFO:
		message->reply_size = message->body.device.size_of_this =
			sizeof(message->body.device);
		message->body.device.flags =
			VFIO_DEVICE_FLAGS_PCI | VFIO_DEVICE_FLAGS_RESET;
		message->body.device.regions = VFIO_PCI_NUM_REGIONS;
		message->body.device.interrupts = VFIO_PCI_NUM_IRQS;
		return 0;
	case DEVICE_GET_REGION_INFO:
		describe_region(package, message);
		return 0;
	case DEVICE_GET_IRQ_INFO: /* QEMU expects the one for errors too. */
		message->reply_size = sizeof(message->body.interrupt);
		message->body.interrupt.flags = VFIO_IRQ_INFO_EVENTFD;
		message->body.interrupt.count =
			message->body.interrupt.index ==
				VFIO_PCI_MSI_IRQ_INDEX ||
			message->body.interrupt.index == VFIO_PCI_ERR_IRQ_INDEX;
		return 0;
	case DEVICE_SET_IRQS:
		if (message->body.set_interrupts.index ==
		    VFIO_PCI_MSI_IRQ_INDEX) {
			ih_set_msi(package, message->received_file);
			message->received_file = -1;
		}
		return 0;
	case REGION_READ:
	case REGION_WRITE:
		return access_region(package, message);
	case DEVICE_RESET:
		reset_package(package);
		return 0;
	default:
		return ENOTSUP;
	}
}

static bool receive(int socket, struct message *message)
{
	union file_space space;
	struct iovec part = { &message->header, sizeof(message->header) };
	struct msghdr envelope = { .msg_iov = &part,
				   .msg_iovlen = 1,
				   .msg_control = &space,
				   .msg_controllen = sizeof(space) };

	message->reply_size = 0;
	message->received_file = message->sent_file = -1;
	if (recvmsg(socket, &envelope, MSG_WAITALL | MSG_CMSG_CLOEXEC) !=
	    sizeof(message->header))
		return false;
	if (CMSG_FIRSTHDR(&envelope))
		memcpy(&message->received_file, CMSG_DATA(&space.header),
		       sizeof(int));

	size_t size = message->header.size - sizeof(message->header);

	return !size || (size <= sizeof(message->body) &&
			 recv(socket, &message->body, size, MSG_WAITALL) ==
				 (ssize_t)size);
}

static bool reply(int socket, struct message *message, int error)
{
	struct header *header = &message->header;
	union file_space space = { .header = { CMSG_LEN(sizeof(int)),
					       SOL_SOCKET, SCM_RIGHTS } };
	struct iovec parts[] = {
		{ header, sizeof(*header) },
		{ &message->body, error ? 0 : message->reply_size },
	};
	struct msghdr envelope = { .msg_iov = parts,
				   .msg_iovlen = COUNT_OF(parts) };

	header->size = parts[0].iov_len + parts[1].iov_len;
	header->flags = FLAG_REPLY | (error ? FLAG_ERROR : 0);
	header->error = error;
	if (message->sent_file >= 0) {
		memcpy(CMSG_DATA(&space.header), &message->sent_file,
		       sizeof(int));
		envelope.msg_control = &space;
		envelope.msg_controllen = sizeof(space);
	}
	return sendmsg(socket, &envelope, MSG_NOSIGNAL) == header->size;
}

bool vfio_user_serve(struct package *package)
{
	static struct message message;

	if (!receive(package->socket, &message))
		return false;

	int error = answer(package, &message);

	if (message.received_file >= 0)
		close(message.received_file);
	if (error)
		package_complain(package, "vfio-user command %u failed: %s",
				 message.header.command, strerror(error));
	return message.header.flags & FLAG_NO_REPLY ||
	       reply(package->socket, &message, error);
}
