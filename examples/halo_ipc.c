/*
 * Halo exchange among four processes, as MPI does it within a machine. Each has
 * one tile of a periodic 2 x 2 grid on its GPU, and pulls its neighbours' edges
 * straight from their memory. Shared events order the copies, so the processes
 * meet only to learn that an event has been recorded.
 */
#include "check.h"

#include <kfdrt.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define RANKS 4
#define STEPS 5
#define INNER 64
#define SIDE (INNER + 2)

typedef double tile[SIDE][SIDE];

/* It stands in for MPI's messages. */
static struct {
	pthread_barrier_t barrier;
	struct {
		struct kfdrt_ipc_handle tile, written, read;
	} of[RANKS];
} *mail;

struct rank {
	tile *tile;
	kfdrt_event *written; /* the tile holds this step's values */
	kfdrt_event *read; /* the rank has done with its neighbours' tiles */
};

/* What a cell of a rank's tile should hold, be it a ghost or not. */
static double value(int rank, int step, int y, int x)
{
	y = (rank / 2 * INNER + y - 1 + 2 * INNER) % (2 * INNER);
	x = (rank % 2 * INNER + x - 1 + 2 * INNER) % (2 * INNER);
	return step * 1e6 + y * 1e3 + x;
}

static struct kfdrt_box cells(double *to, const double *from, size_t height,
			      size_t width)
{
	return (struct kfdrt_box){ to,
				   from,
				   width * sizeof(double),
				   height,
				   1,
				   .dst_row_pitch = SIDE * sizeof(double),
				   .src_row_pitch = SIDE * sizeof(double) };
}

static struct rank publish(kfdrt_device *gpu, int rank)
{
	struct rank own;

	check(kfdrt_alloc_device(gpu, sizeof(tile), 0, (void **)&own.tile));
	check(kfdrt_ipc_event_create(gpu, &own.written));
	check(kfdrt_ipc_event_create(gpu, &own.read));
	check(kfdrt_ipc_export(own.tile, &mail->of[rank].tile));
	check(kfdrt_ipc_event_export(own.written, &mail->of[rank].written));
	check(kfdrt_ipc_event_export(own.read, &mail->of[rank].read));
	return own;
}

static struct rank connect_to(kfdrt_device *gpu, int rank)
{
	struct rank other;

	check(kfdrt_ipc_open(gpu, &mail->of[rank].tile, 0,
			     (void **)&other.tile));
	check(kfdrt_ipc_event_open(gpu, &mail->of[rank].written,
				   &other.written));
	check(kfdrt_ipc_event_open(gpu, &mail->of[rank].read, &other.read));
	return other;
}

static void exchange(kfdrt_stream *stream, struct rank own, struct rank beside,
		     struct rank above, tile *host)
{
	const struct kfdrt_box inner =
		cells(&(*own.tile)[1][1], &(*host)[1][1], INNER, INNER);
	const struct kfdrt_box edges[] = {
		cells(&(*own.tile)[1][0], &(*beside.tile)[1][INNER], INNER, 1),
		cells(&(*own.tile)[1][INNER + 1], &(*beside.tile)[1][1], INNER,
		      1),
		cells(&(*own.tile)[0][1], &(*above.tile)[INNER][1], 1, INNER),
		cells(&(*own.tile)[INNER + 1][1], &(*above.tile)[1][1], 1,
		      INNER),
	};

	/* A kernel would compute the step here. */
	check(kfdrt_stream_wait_event(stream, beside.read));
	check(kfdrt_stream_wait_event(stream, above.read));
	check(kfdrt_copy_boxes(stream, &inner, 1, 0, NULL));
	check(kfdrt_event_record(own.written, stream));
	pthread_barrier_wait(&mail->barrier);

	check(kfdrt_stream_wait_event(stream, beside.written));
	check(kfdrt_stream_wait_event(stream, above.written));
	check(kfdrt_copy_boxes(stream, edges, 4, 0, NULL));
	check(kfdrt_event_record(own.read, stream));
	pthread_barrier_wait(&mail->barrier);

	check(kfdrt_copy(stream, host, own.tile, sizeof(tile), 0));
}

/* Return: how many cells are wrong. No rank needs the corners. */
static int count_wrong(int rank, tile *results)
{
	int wrong = 0;

	for (int step = 0; step < STEPS; step++)
		for (int y = 0; y < SIDE; y++)
			for (int x = 0; x < SIDE; x++)
				wrong += (y % (SIDE - 1) || x % (SIDE - 1)) &&
					 results[step][y][x] !=
						 value(rank, step, y, x);
	return wrong;
}

static int run(int rank)
{
	struct rank own, beside, above;
	kfdrt_stream *stream;
	kfdrt_device *gpu;
	tile *host;
	int wrong;

	check(kfdrt_open(rank % count_linked_gpus(), &gpu));
	check(kfdrt_stream_create(gpu, 0, &stream));
	check(kfdrt_alloc_host(gpu, STEPS * sizeof(tile), 0, (void **)&host));
	own = publish(gpu, rank);
	pthread_barrier_wait(&mail->barrier);
	beside = connect_to(gpu, rank ^ 1);
	above = connect_to(gpu, rank ^ 2);

	for (int step = 0; step < STEPS; step++) {
		for (int y = 1; y <= INNER; y++)
			for (int x = 1; x <= INNER; x++)
				host[step][y][x] = value(rank, step, y, x);
		exchange(stream, own, beside, above, &host[step]);
	}
	check(kfdrt_stream_wait(stream, KFDRT_FOREVER));
	wrong = count_wrong(rank, host);
	if (wrong)
		fprintf(stderr, "rank %d has %d wrong cells\n", rank, wrong);
	pthread_barrier_wait(&mail->barrier);
	kfdrt_close(gpu);
	return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}

int main(void)
{
	pthread_barrierattr_t shared;
	pid_t ranks[RANKS] = { 0 };
	int status = 0;

	mail = mmap(NULL, sizeof(*mail), PROT_READ | PROT_WRITE,
		    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (mail == MAP_FAILED)
		return EXIT_FAILURE;
	pthread_barrierattr_init(&shared);
	pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
	pthread_barrier_init(&mail->barrier, &shared, RANKS);
	for (int rank = 0; rank < RANKS && !status; rank++) {
		ranks[rank] = fork();
		if (!ranks[rank])
			exit(run(rank));
		status = ranks[rank] < 0;
	}
	for (pid_t ended; !status && (ended = wait(&status)) > 0;)
		for (int rank = 0; rank < RANKS; rank++)
			if (ranks[rank] == ended)
				ranks[rank] = 0;
	/* If one has failed, the others would wait for it at the barrier. */
	for (int rank = 0; rank < RANKS; rank++)
		if (ranks[rank] > 0)
			kill(ranks[rank], SIGKILL);
	if (!status)
		printf("%d processes exchanged halos %d times\n", RANKS, STEPS);
	return status ? EXIT_FAILURE : EXIT_SUCCESS;
}
