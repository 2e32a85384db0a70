/*
 * The file that all processes of one `kfdrt sim` share. Its bytes hold their
 * counters. Its record locks stand for the machine's SDMA queues, since Linux
 * then frees those of a process that dies.
 */
#ifndef KFDSIM_MACHINE_SHARED_H
#define KFDSIM_MACHINE_SHARED_H

#include <stdbool.h>

/** Create it and name it in the environment. Return: a descriptor, or -1. */
int shared_create(void);

/** Return: a descriptor that closes on exec, or -1 if there is no such file. */
int shared_open(void);

/** Return: false if another process holds @resource. */
bool shared_claim(int fd, unsigned resource);
void shared_release(int fd, unsigned resource);

#endif
