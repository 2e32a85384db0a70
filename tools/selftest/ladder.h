/*
 * The self-test is a ladder of small tests, called rungs, in which later ones
 * rely on earlier ones. A trial is one run of a rung on one GPU. A switch is
 * one of the library's safe-mode options, and a cure is the switches and
 * excluded engines with which a failed rung passes.
 */
#ifndef KFDRT_TOOLS_SELFTEST_LADDER_H
#define KFDRT_TOOLS_SELFTEST_LADDER_H

#include <kfdrt.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>

struct probe;

/* A rung is skipped if the rung that proves an ability it needs has failed. */
enum ability {
	CAN_OPEN = 1 << 0,
	CAN_MAP = 1 << 1,
	CAN_SDMA = 1 << 2,
	CAN_AQL = 1 << 3,
	CAN_LAUNCH = 1 << 4,
	CAN_SHADER = 1 << 5,
	CAN_INTERRUPT = 1 << 6,
};

enum repetition {
	ONCE,
	EACH_ENGINE,
	EACH_PEER
};

struct rung {
	const char *name;
	void (*run)(struct probe *probe);
	const char *about;
	const char *cause; /* the likely cause of a hang or of wrong bytes */
	uint32_t needs, proves; /* enum ability */
	const char *fallback; /* the switch that avoids what it tests */
	enum repetition repetition;
	uint32_t variant; /* tells apart rungs that share a function */
};

extern const struct rung ladder[];
extern const size_t ladder_length;

struct settings {
	double timeout; /* seconds for one wait */
	uint64_t blocks; /* of the KV cache */
	bool small;
	bool safe;
	const char *dumps; /* a folder */
	const volatile sig_atomic_t *stop; /* set by an interrupt */
};

/* What is changed for an attempt, beyond the user's environment. */
struct cure {
	/* Bit i is set if the library's option i gets its safe value. */
	uint64_t switches;
	uint32_t engines; /* SDMA engines that are left out */
};

struct trial {
	const struct rung *rung;
	const struct settings *settings;
	char name[32];
	int gpu;
	int number; /* of the engine or peer */
	uint64_t seed;
	struct cure cure;
	bool dump; /* write a dump at a hang or fault */
};

enum status {
	STATUS_FAIL,
	STATUS_PASS,
	STATUS_SKIP,
	STATUSES
};

enum failure {
	FAILED_TO_END, /* its process crashed, or never said how it went */
	FAILED_STUCK, /* its process had to be killed */
	FAILED_CALL, /* with an error */
	FAILED_RESULT, /* every call succeeded, and yet it is wrong */
	FAILED_ENGINE, /* the work ran, but not where it was sent */
};

/* The rung's process writes this as it goes, so it outlasts a crash. */
struct outcome {
	enum status status;
	enum failure failure;
	int error;
	char step[128];
	char call[48];
	char message[768];
	char detail[256]; /* what passed, or why it was skipped */
	char dump[PATH_MAX];
	struct kfdrt_counters counts;
	double seconds;
};

/* ---- diagnose.c ---- */

enum retry {
	RETRY_FAILS, /* in safe mode too */
	RETRY_CURED, /* by the switches in the cure */
	RETRY_PASSES, /* with nothing changed */
	RETRY_INTERRUPTED,
};

struct diagnosis {
	enum retry retry;
	struct cure cure; /* what it adds to the trial's */
	char cause[512];
};

/* Run a trial in a process of its own. */
void attempt(const struct trial *trial, struct outcome *outcome);

/* The seconds that such a process may live. */
double process_timeout(const struct settings *settings);

/* Retry a failed trial, to find what cures it. */
struct diagnosis diagnose(const struct trial *trial,
			  const struct outcome *outcome);

struct cure_text {
	char text[512];
};

/* Return: variables such as "KFDRT_POLLING=on KFDRT_SDMA_EXCLUDE=0x2". */
struct cure_text cure_text(struct cure cure);

#endif
