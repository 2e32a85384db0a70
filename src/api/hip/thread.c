/* What HIP keeps for each thread. */
#include "thread.h"

#include "error.h"
#include "stream.h"

#include <pthread.h>
#include <stdlib.h>

_Thread_local struct hip_thread hip_thread
	__attribute__((tls_model("initial-exec")));

static pthread_once_t key_once = PTHREAD_ONCE_INIT;
static pthread_key_t key;
static bool have_key;

static void end_thread(void *argument)
{
	struct hip_workspace *workspace = argument;

	for (int i = 0; i < KFDRT_MAX_DEVICES; i++)
		hip_stream_release(workspace->own_streams[i]);
	hip_thread.workspace = NULL;
	free(workspace->entries);
	free(workspace);
}

static void create_key(void)
{
	have_key = !pthread_key_create(&key, end_thread);
}

struct hip_workspace *hip_workspace(void)
{
	struct hip_workspace *workspace = hip_thread.workspace;

	if (workspace)
		return workspace;

	pthread_once(&key_once, create_key);
	workspace = calloc(1, sizeof(*workspace));
	if (!workspace || !have_key || pthread_setspecific(key, workspace)) {
		free(workspace);
		return NULL;
	}
	hip_thread.workspace = workspace;
	return workspace;
}

hipError_t hip_entries(size_t count, size_t entry_size, void **entries)
{
	struct hip_workspace *workspace = hip_workspace();

	if (count > KFDRT_MAX_ENTRIES)
		return hip_invalid("%zu entries are past the limit of %zu",
				   count, KFDRT_MAX_ENTRIES);
	if (!workspace)
		return hip_fail_memory();

	if (workspace->entry_bytes < count * entry_size) {
		/* Slack, so that batches that grow slowly seldom allocate. */
		size_t bytes = (count + count / 2) * entry_size;
		void *larger = malloc(bytes);

		if (!larger)
			return hip_fail_memory();
		free(workspace->entries);
		workspace->entries = larger;
		workspace->entry_bytes = bytes;
	}
	*entries = workspace->entries;
	return hipSuccess;
}
