/*
 * UNSANITIZED marks what a sanitizer calls before it is ready, and what runs
 * when a doorbell store traps: ThreadSanitizer may be making that store, with a
 * lock held that any instrumented code might need.
 */
#ifndef KFDSIM_UNSANITIZED_H
#define KFDSIM_UNSANITIZED_H

#ifdef __clang__
#define UNSANITIZED __attribute__((disable_sanitizer_instrumentation))
#else
#define UNSANITIZED __attribute__((no_sanitize("address", "thread")))
#endif

#endif
