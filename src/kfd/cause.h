/* Adding to the thread's cause (see base/error.h), and saving it. */
#ifndef KFDRT_KFD_CAUSE_H
#define KFDRT_KFD_CAUSE_H

#include "base/error.h"

#include <string.h>

/* Append "; ADVICE" to the cause, and evaluate to @error. */
#define kfdrt_advise_fail(error, advice) \
	kfdrt_fail(error, "%s; %s", kfdrt_error_text(), advice)

/* A call that succeeds must leave the cause alone. One that tries something
 * which may fail saves the cause here first, and restores it afterwards. */
struct kfdrt_saved_cause {
	char text[KFDRT_ERROR_MAX];
};

static inline void kfdrt_save_cause(struct kfdrt_saved_cause *saved)
{
	const char *text = kfdrt_error_text();

	memcpy(saved->text, text, strlen(text) + 1);
}

/* Put the cause back, unless there is an @error. Return: @error. */
static inline int kfdrt_restore_cause(const struct kfdrt_saved_cause *saved,
				      int error)
{
	if (!error)
		kfdrt_set_error("%s", saved->text);
	return error;
}

#endif
