/* What libkfdsim.so exports besides libc's names. Find these with dlsym(). */
#ifndef KFDSIM_H
#define KFDSIM_H

#include <stdint.h>

#define KFDSIM_EXPORT __attribute__((visibility("default")))

/**
 * Read a counter of the calling process, for one GPU or, if @gpu is -1, in all.
 * Return: 0, or -EINVAL if there is no such counter or GPU.
 */
KFDSIM_EXPORT int kfdsim_stat(const char *name, int gpu, uint64_t *value);

/**
 * Arm a fault in the calling process, spelled as for --inject.
 * Return: 0, or -errno with the reason on stderr.
 */
KFDSIM_EXPORT int kfdsim_inject(const char *fault);

/**
 * The body of `kfdrt sim`. @preload is what LD_PRELOAD must begin with.
 * Return: an exit status, unless the command has replaced the process.
 */
KFDSIM_EXPORT int kfdsim_launch(int argc, char **argv, const char *preload);

#endif
