/* Swap, and the settings of AMD's "Instinct MI300A system optimization". */
#include "doctor/doctor.h"

#include <string.h>

#define HUGE_PAGES "/sys/kernel/mm/transparent_hugepage/enabled"
#define IOMMU_GROUPS "/sys/kernel/iommu_groups"

/* A machine that shows no GPU yet may turn out to have an MI300A. */
static bool may_be_mi300a(const struct doctor *doctor)
{
	return doctor->mi300a || !doctor->gfx942_count;
}

static enum level mi300a_level(const struct doctor *doctor)
{
	return doctor->mi300a ? LEVEL_WARNING : LEVEL_NOTE;
}

static void check_huge_pages(struct doctor *doctor)
{
	char text[128];
	char *mode;

	read_text(doctor->root, HUGE_PAGES, text, sizeof(text));
	mode = strchr(text, '[');
	if (!mode)
		return;
	mode++;
	mode[strcspn(mode, "]")] = '\0';
	if (!strcmp(mode, "always"))
		finding(doctor, "huge-pages", LEVEL_OK, NULL,
			"transparent huge pages are always on");
	else if (!may_be_mi300a(doctor))
		finding(doctor, "huge-pages", LEVEL_OK, NULL,
			"transparent huge pages are set to \"%s\"", mode);
	else
		finding(doctor, "huge-pages", mi300a_level(doctor),
			"AMD advises \"always\" for MI300A. As root, run `echo always >" HUGE_PAGES
			"`.",
			"transparent huge pages are set to \"%s\"", mode);
}

static void check_numa_balancing(struct doctor *doctor)
{
	if (read_number(doctor->root, "/proc/sys/kernel/numa_balancing", 0))
		finding(doctor, "numa-balancing", LEVEL_WARNING,
			"Each registered page that it touches stops all the process's queues. Run `sudo sysctl kernel.numa_balancing=0`.",
			"NUMA balancing is on");
	else if (exists(doctor->root, "/proc/sys/kernel"))
		finding(doctor, "numa-balancing", LEVEL_OK, NULL,
			"NUMA balancing is off");
}

static void check_compaction(struct doctor *doctor)
{
	if (!may_be_mi300a(doctor))
		return;
	if (!read_number(doctor->root, "/proc/sys/vm/compaction_proactiveness",
			 1) ||
	    !read_number(doctor->root,
			 "/proc/sys/vm/compact_unevictable_allowed", 1))
		finding(doctor, "compaction", mi300a_level(doctor),
			"An MI300A slows down as its memory fragments. Run `sudo sysctl vm.compaction_proactiveness=20 vm.compact_unevictable_allowed=1`.",
			"memory compaction is off");
}

static void check_swap(struct doctor *doctor)
{
	char text[4096];

	if (!read_text(doctor->root, "/proc/meminfo", text, sizeof(text)) &&
	    property(text, "SwapTotal:"))
		finding(doctor, "swap", LEVEL_WARNING,
			"Linux can lose what a GPU writes to a registered or managed page that has been swapped out. Run `sudo swapoff -a`, or mlock() such memory.",
			"swap is on");
}

static void check_iommu(struct doctor *doctor)
{
	DIR *folder = opendir(rooted(doctor->root, IOMMU_GROUPS).text);
	bool present = false, translating = false;
	const char *group;
	char type[32];

	while ((group = next_entry(folder))) {
		read_text(doctor->root,
			  path_of(IOMMU_GROUPS "/%s/type", group).text, type,
			  sizeof(type));
		present = true;
		translating |= !strncmp(type, "DMA", strlen("DMA"));
	}
	if (present && doctor->mi300a)
		finding(doctor, "iommu", LEVEL_WARNING,
			"AMD advises none for MI300A. Turn it off in the system firmware, or boot with amd_iommu=off.",
			"the IOMMU is on");
	else if (translating)
		finding(doctor, "iommu",
			doctor->usable_gpus ? LEVEL_WARNING : LEVEL_NOTE,
			may_be_mi300a(doctor)
				? "Boot with iommu=pt, or on MI300A with amd_iommu=off."
				: "Boot with iommu=pt.",
			"the IOMMU translates DMA addresses");
	else if (exists(doctor->root, "/sys/kernel"))
		finding(doctor, "iommu", LEVEL_OK, NULL, "the IOMMU %s",
			present ? "passes DMA through" : "is off");
}

void check_host(struct doctor *doctor)
{
	check_huge_pages(doctor);
	check_numa_balancing(doctor);
	check_compaction(doctor);
	check_swap(doctor);
	check_iommu(doctor);
}
