#include "api/ipc/channel.h"

#include "api/device/handle.h"
#include "api/device/workers.h"
#include "kfd/dmabuf.h"
#include "kfd/gem.h"
#include "kfd/sysfs.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define MAGIC 0x3164666b /* "kfd1" */
#define TIMEOUT_SECONDS 30

/* What a handle holds, and what an importer sends. */
struct ticket {
	uint32_t magic, kind;
	struct kfdrt_origin origin;
	uint64_t key, start, inside, unused, checksum;
};

static_assert(sizeof(struct ticket) == sizeof(struct kfdrt_ipc_handle),
	      "a handle is a ticket");

struct answer {
	int64_t error;
	uint64_t offset, size;
};

/* One datagram, with its sender and the descriptor that came with it, or -1. */
struct datagram {
	struct sockaddr_un from;
	socklen_t from_size;
	bool same_user;
	int fd;
};

static pthread_mutex_t lock KFDRT_PER_PROCESS;

static struct {
	struct kfdrt_object object; /* has the last close call stop() */
	uint64_t name;
	pthread_t thread;
	void (*_Atomic look)(void);
	atomic_bool stopping;
} server KFDRT_PER_PROCESS;

/* The child of a fork closes this, or its parent would seem to outlive
 * itself. */
static _Atomic int listener = -1;

static int fail_system(const char *what)
{
	int error = -errno;

	return kfdrt_fail(error == -EMFILE || error == -ENOMEM ? error : -EPERM,
			  "cannot %s to share memory: %s", what,
			  kfdrt_errno_text(error).text);
}

static int get_random(uint64_t *number)
{
	KFDRT_NO_CANCEL;

	while (getrandom(number, sizeof(*number), 0) < 0)
		if (errno != EINTR)
			return fail_system("get a random number");
	*number |= 1;
	return 0;
}

static uint64_t checksum(const struct ticket *ticket)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < offsetof(struct ticket, checksum); i++)
		sum = kfdrt_hash(sum + ((const uint8_t *)ticket)[i]);
	return sum;
}

/* Return: a socket that is bound or connected to @name, or -1 with errno
 * set. */
static int open_socket(uint64_t name, bool serving)
{
	KFDRT_NO_CANCEL;
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	socklen_t size =
		offsetof(struct sockaddr_un, sun_path) + 1 +
		snprintf(address.sun_path + 1, 32, "kfdrt-%016" PRIx64, name);
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	int error;

	/* SO_PASSCRED also binds a client to an automatic name, which the
	 * answer needs. */
	if (fd < 0 ||
	    (!setsockopt(fd, SOL_SOCKET, SO_PASSCRED, &(int){ 1 },
			 sizeof(int)) &&
	     !(serving ? bind(fd, (struct sockaddr *)&address, size)
		       : connect(fd, (struct sockaddr *)&address, size))))
		return fd;
	error = errno;
	close(fd);
	errno = error;
	return -1;
}

bool kfdrt_channel_is_gone(uint64_t name)
{
	int fd = open_socket(name, false);

	kfdrt_close_fd(fd);
	return fd < 0 && errno == ECONNREFUSED;
}

/* Return: whether a datagram of just @size bytes has come. */
static bool receive(int from, void *body, size_t size,
		    struct datagram *datagram)
{
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct ucred)) +
					      CMSG_LEN(sizeof(int))];
	struct msghdr message = { .msg_name = &datagram->from,
				  .msg_namelen = sizeof(datagram->from),
				  .msg_iov = &(struct iovec){ body, size },
				  .msg_iovlen = 1,
				  .msg_control = control,
				  .msg_controllen = sizeof(control) };
	ssize_t got = recvmsg(from, &message, MSG_CMSG_CLOEXEC | MSG_TRUNC);

	datagram->from_size = message.msg_namelen;
	datagram->same_user = false;
	datagram->fd = -1;
	for (struct cmsghdr *part = got < 0 ? NULL : CMSG_FIRSTHDR(&message);
	     part; part = CMSG_NXTHDR(&message, part)) {
		struct ucred sender;

		if (part->cmsg_type == SCM_RIGHTS)
			memcpy(&datagram->fd, CMSG_DATA(part), sizeof(int));
		if (part->cmsg_type != SCM_CREDENTIALS)
			continue;
		memcpy(&sender, CMSG_DATA(part), sizeof(sender));
		datagram->same_user = sender.uid == getuid();
	}
	if (got == (ssize_t)size)
		return true;
	kfdrt_close_fd(datagram->fd);
	return false;
}

/* Send the answer without blocking. An importer that is not reading loses
 * it. */
static void reply(struct datagram *datagram, struct answer *answer, int fd)
{
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(fd))] = { 0 };
	struct msghdr message = {
		.msg_name = &datagram->from,
		.msg_namelen = datagram->from_size,
		.msg_iov = &(struct iovec){ answer, sizeof(*answer) },
		.msg_iovlen = 1,
		.msg_control = control,
		.msg_controllen = sizeof(control),
	};
	struct cmsghdr *part = CMSG_FIRSTHDR(&message);

	part->cmsg_len = CMSG_LEN(sizeof(fd));
	part->cmsg_level = SOL_SOCKET;
	part->cmsg_type = SCM_RIGHTS;
	memcpy(CMSG_DATA(part), &fd, sizeof(fd));
	if (answer->error)
		message.msg_controllen = 0;
	sendmsg(listener, &message, MSG_NOSIGNAL);
}

/* Describe the allocation of a ticket, and its buffer object as far as an
 * export needs. Return: whether it is still there. */
static bool look_up(const struct ticket *ticket, struct answer *answer,
		    struct kfdrt_bo *object)
{
	const struct kfdrt_allocation *allocation;
	bool found;

	kfdrt_allocations_lock();
	allocation = kfdrt_allocation_of(kfdrt_region_find(ticket->start));
	found = allocation && allocation->key &&
		allocation->key == ticket->key &&
		allocation->id == ticket->origin.id &&
		allocation->region.kind == ticket->kind;
	if (found) {
		object->handle = allocation->block.object->handle;
		answer->offset =
			allocation->region.start -
			(uintptr_t)allocation->block.object->buffer.address;
		answer->size =
			allocation->region.end - allocation->region.start;
	}
	kfdrt_allocations_unlock();
	return found;
}

static void answer_one(void)
{
	struct answer answer = { .error = -ESRCH };
	struct kfdrt_bo object = { 0 };
	struct ticket ticket;
	struct datagram datagram;
	int fd = -1;

	if (!receive(listener, &ticket, sizeof(ticket), &datagram))
		return;
	kfdrt_close_fd(datagram.fd);
	if (!datagram.same_user) {
		answer.error = -EACCES;
	} else if (look_up(&ticket, &answer, &object)) {
		answer.error = kfdrt_bo_export(&object, &fd);
		/* If it was freed meanwhile, the export could be another
		 * buffer. */
		if (!look_up(&ticket, &answer, &object))
			answer.error = -ESRCH;
	}
	reply(&datagram, &answer, fd);
	kfdrt_close_fd(fd);
}

static void *serve(void *unused)
{
	struct pollfd waiting = { .fd = listener, .events = POLLIN };
	uint64_t looked = 0;

	/* The program may have closed every descriptor. */
	while (!server.stopping && !(waiting.revents & POLLNVAL)) {
		void (*look)(void) = server.look;

		if (poll(&waiting, 1, CHANNEL_LOOK_NS / MILLISECOND) > 0)
			answer_one();
		if (look && kfdrt_now() - looked >= CHANNEL_LOOK_NS) {
			look();
			looked = kfdrt_now();
		}
	}
	return unused;
}

static void close_listener(void)
{
	kfdrt_close_fd(atomic_exchange(&listener, -1));
}

static void stop(struct kfdrt_object *unused)
{
	KFDRT_NO_CANCEL;

	(void)unused;
	if (listener >= 0) {
		server.stopping = true;
		shutdown(listener, SHUT_RD);
		pthread_join(server.thread, NULL);
		close_listener();
	}
	memset(&server, 0, sizeof(server));
}

int kfdrt_channel_name(uint64_t *name)
{
	int error = 0;

	kfdrt_lock(&lock, LOCK_IPC);
	if (!server.name && !(error = get_random(&server.name)))
		kfdrt_object_add(&server.object, stop);
	*name = server.name;
	kfdrt_unlock(&lock);
	return error;
}

static int start(void)
{
	static bool watching_forks;
	int error;

	if (!watching_forks && pthread_atfork(NULL, NULL, close_listener))
		return kfdrt_fail_memory();
	watching_forks = true;
	listener = open_socket(server.name, true);
	if (listener < 0)
		return fail_system("open a socket");
	error = kfdrt_thread_start(&server.thread, serve, NULL);
	if (!error)
		return 0;
	close_listener();
	return kfdrt_fail(-ENOMEM, "cannot start a thread to share memory: %s",
			  kfdrt_errno_text(-error).text);
}

int kfdrt_channel_listen(void (*look)(void))
{
	uint64_t name;
	int error = kfdrt_channel_name(&name);

	kfdrt_lock(&lock, LOCK_IPC);
	if (look)
		server.look = look;
	if (!error && listener < 0)
		error = start();
	kfdrt_unlock(&lock);
	return error;
}

/* Give the allocation at @address the ticket's key, unless it has one, and fill
 * in the rest. Return: its buffer object, or NULL if it cannot be shared. */
static struct kfdrt_bo *issue(uint64_t address, struct ticket *ticket)
{
	struct kfdrt_allocation *allocation;
	struct kfdrt_bo *object = NULL;

	kfdrt_allocations_lock();
	allocation = kfdrt_allocation_of(kfdrt_region_find(address));
	if (allocation && allocation->region.kind == ticket->kind &&
	    !allocation->code && !allocation->mapping) {
		object = allocation->block.object;
		if (!allocation->key)
			allocation->key = ticket->key;
		ticket->key = allocation->key;
		ticket->origin.id = allocation->id;
		ticket->start = allocation->region.start;
		ticket->inside = address - ticket->start;
	}
	kfdrt_allocations_unlock();
	return object;
}

int kfdrt_channel_offer(const void *pointer, enum kfdrt_memory_kind kind,
			struct kfdrt_ipc_handle *handle)
{
	struct ticket ticket = { .magic = MAGIC, .kind = kind };
	struct kfdrt_bo *object = NULL;
	int error =
		handle ? get_random(&ticket.key) : kfdrt_fail_null("handle");
	int fd = -1;

	if (error)
		return error;
	if (!kfdrt_is_shut() && kfdrt_open_gpus())
		object = issue((uintptr_t)pointer, &ticket);
	if (!object)
		return kfdrt_fail(
			-EINVAL,
			"%p is not in memory from kfdrt_alloc_device() or a pool, and only that has handles",
			pointer);
	/* Check the object's first export here, so that the serving thread need
	 * not check its own. */
	kfdrt_bos_start_sharing();
	if (object->unchecked_offset)
		error = kfdrt_bo_export(object, &fd);
	kfdrt_close_fd(fd);
	if (!error)
		error = kfdrt_channel_listen(NULL);
	if (!error)
		error = kfdrt_channel_name(&ticket.origin.process);
	if (error)
		return error;
	ticket.checksum = checksum(&ticket);
	memcpy(handle, &ticket, sizeof(ticket));
	return 0;
}

static int fail_gone(void)
{
	return kfdrt_fail(
		-ESRCH,
		"the process that made the handle has ended or closed its GPUs, or is on another machine or in another network namespace");
}

/* Send the request and wait for the answer. The exporter's queue may be full,
 * and it may stop or end at any time. */
static int exchange(int fd, const struct ticket *ticket, struct answer *answer,
		    struct datagram *datagram)
{
	KFDRT_NO_CANCEL;
	uint64_t deadline = kfdrt_now() + TIMEOUT_SECONDS * SECOND;
	bool sent = false;

	do {
		struct pollfd waiting = { .fd = fd };

		sent = sent ||
		       send(fd, ticket, sizeof(*ticket), MSG_NOSIGNAL) > 0;
		waiting.events = sent ? POLLIN : POLLOUT;
		if (!sent && errno != EAGAIN)
			return errno == ECONNREFUSED || errno == EPIPE
				       ? fail_gone()
				       : fail_system("send a request");
		poll(&waiting, 1, CHANNEL_LOOK_NS / MILLISECOND);
		if (receive(fd, answer, sizeof(*answer), datagram))
			return 0;
		if (kfdrt_is_shut())
			return kfdrt_fail_shut();
		if (kfdrt_channel_is_gone(ticket->origin.process))
			return fail_gone();
	} while (kfdrt_now() < deadline);
	return kfdrt_fail(
		-ESRCH,
		"the process that made the handle has not answered in %d s; it may be stopped",
		TIMEOUT_SECONDS);
}

static int check_answer(const struct ticket *ticket,
			const struct answer *answer,
			const struct datagram *datagram)
{
	if (!datagram->same_user || answer->error == -EACCES)
		return kfdrt_fail(-EACCES, "the handle is another user's");
	if (answer->error == -ESRCH)
		return kfdrt_fail(
			-ESRCH,
			"the process that made the handle has freed what it stood for");
	if (answer->error)
		return kfdrt_fail(
			-ENOMEM,
			"the process that made the handle cannot export it: %s",
			kfdrt_errno_text((int)answer->error).text);
	if (datagram->fd < 0)
		return kfdrt_fail(
			-EMFILE,
			"no descriptor is left for the handle's memory; see ulimit -n");
	if (ticket->inside >= answer->size)
		return kfdrt_fail(-EINVAL,
				  "the handle points past its allocation");
	return 0;
}

int kfdrt_channel_ask(const struct kfdrt_ipc_handle *handle,
		      enum kfdrt_memory_kind kind, bool accept_own,
		      struct kfdrt_grant *grant)
{
	struct ticket ticket;
	struct answer answer;
	struct datagram datagram;
	uint64_t name;
	int error =
		handle ? kfdrt_channel_name(&name) : kfdrt_fail_null("handle");
	int fd;

	if (error)
		return error;
	memcpy(&ticket, handle, sizeof(ticket));
	if (ticket.magic != MAGIC || ticket.checksum != checksum(&ticket))
		return kfdrt_fail(
			-EINVAL,
			"the handle is damaged, or was not made by kfdrt");
	if (ticket.kind != kind)
		return kfdrt_fail(-EINVAL, "the handle is that of %s",
				  kind == KFDRT_MEMORY_DEVICE ? "an event"
							      : "memory");
	if (ticket.origin.process == name && !accept_own)
		return kfdrt_fail(-EEXIST,
				  "this process made the handle itself");
	fd = open_socket(ticket.origin.process, false);
	if (fd < 0)
		return errno == ECONNREFUSED ? fail_gone()
					     : fail_system("open a socket");
	error = exchange(fd, &ticket, &answer, &datagram);
	kfdrt_close_fd(fd);
	if (error)
		return error;
	*grant =
		(struct kfdrt_grant){ ticket.origin, answer.offset, answer.size,
				      ticket.inside, datagram.fd };
	error = check_answer(&ticket, &answer, &datagram);
	if (error)
		kfdrt_close_fd(datagram.fd);
	return error;
}
