/* What HIP keeps for each thread. */
#include "hip/common/thread.h"

#include <stdlib.h>

_Thread_local struct hip_thread hip_thread
	__attribute__((tls_model("initial-exec")));

static pthread_once_t key_once = PTHREAD_ONCE_INIT;
static pthread_key_t key;
static bool have_key;

static void end_thread(void *argument)
{
	struct hip_workspace *workspace = argument;

	if (workspace->destroy_own_streams)
		workspace->destroy_own_streams(workspace);
	hip_thread.workspace = NULL;
	free(workspace->entries);
	free(workspace);
}

static void create_key(void)
{
	have_key = !pthread_key_create(&key, end_thread);
}

struct hip_workspace *hip_workspace_create(void)
{
	struct hip_workspace *workspace;

	pthread_once(&key_once, create_key);
	workspace = calloc(1, sizeof(*workspace));
	if (!workspace || !have_key || pthread_setspecific(key, workspace)) {
		free(workspace);
		return NULL;
	}
	hip_thread.workspace = workspace;
	return workspace;
}
