#include "vm/channel.h"

#include <errno.h>
#include <unistd.h>

#define HEADER_SIZE offsetof(struct message, bytes)

static size_t expected_size(const struct inbox *inbox)
{
	return HEADER_SIZE +
	       (inbox->filled < HEADER_SIZE ? 0 : inbox->message.size);
}

enum receipt channel_receive(int channel, struct inbox *inbox)
{
	ssize_t got = read(channel, (char *)&inbox->message + inbox->filled,
			   expected_size(inbox) - inbox->filled);

	if (got < 0 && (errno == EAGAIN || errno == EINTR))
		return RECEIVED_PART;
	if (got <= 0)
		return RECEIVED_END;
	inbox->filled += got;
	if (inbox->filled >= HEADER_SIZE &&
	    inbox->message.size > MESSAGE_MAX_SIZE)
		return RECEIVED_END;
	if (inbox->filled < expected_size(inbox))
		return RECEIVED_PART;
	inbox->filled = 0;
	return RECEIVED_MESSAGE;
}

void channel_send(int channel, const struct message *message)
{
	const size_t size = HEADER_SIZE + message->size;
	ssize_t sent = 0;

	for (size_t done = 0; done < size && sent >= 0; done += sent)
		sent = TEMP_FAILURE_RETRY(write(
			channel, (const char *)message + done, size - done));
}

void channel_tell(int channel, enum message_type type, int value)
{
	channel_send(channel,
		     &(struct message){ .type = type, .value = value });
}
