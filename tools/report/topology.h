/*
 * Capturing KFD's topology for `kfdrt sim --topology`.
 *
 * A capture is a list of records, one to a line. Each is a file, as PATH=TEXT
 * with a semicolon for each newline. No character in a record needs escaping in
 * JSON, so one reader serves both kinds of report. The first record is the file
 * kfdrt-capture, which has the version and what the tree does not tell of the
 * host. The last is "kfdrt-capture-end".
 */
#ifndef KFDRT_TOOLS_REPORT_TOPOLOGY_H
#define KFDRT_TOOLS_REPORT_TOPOLOGY_H

/* Print this machine's records. A child's function: it opens /dev/kfd. */
int topology_capture(void *unused);

/*
 * Write the files of the capture that is somewhere in @text, which is changed,
 * under the new or empty @folder. Messages call the text @source.
 * Return: an exit status.
 */
int topology_unpack(char *text, const char *source, const char *folder);

#endif
