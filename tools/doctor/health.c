/* Reports the condition of each GPU package as findings. */
#include "doctor/doctor.h"

#include "common/text.h"

#include <string.h>

static bool says_the_same(const struct assessment *a,
			  const struct assessment *b)
{
	return a->state == b->state && a->advice == b->advice &&
	       !strcmp(a->summary, b->summary);
}

/* Packages that have no problem and the same summary share one finding. */
static void report_alike(struct doctor *doctor, const struct health *health,
			 enum topic topic, unsigned int first)
{
	const struct assessment *own = &health->packages[first]->topics[topic];
	unsigned int others = 0;
	char more[32] = "";

	for (unsigned int i = 0; i < health->count; i++) {
		if (i == first ||
		    !says_the_same(own, &health->packages[i]->topics[topic]))
			continue;
		if (i < first)
			return;
		others++;
	}
	if (others)
		text_append(more, sizeof(more), " and %u more", others);
	finding(doctor, health_topics[topic].check,
		own->state == HEALTH_OK ? LEVEL_OK : LEVEL_NOTE,
		own->state == HEALTH_NOT_APPLICABLE
			? "Look for HardwareCorrupted in /proc/meminfo, and for the host's memory errors in `sudo dmesg | grep -iE 'edac|mce'`."
			: own->advice,
		"GPU at %s%s, %s: %s", health->packages[first]->address, more,
		health_topics[topic].label, own->summary);
}

static void report_topic(struct doctor *doctor, const struct health *health,
			 enum topic topic, unsigned int index)
{
	const struct package *package = health->packages[index];
	const struct assessment *own = &package->topics[topic];

	for (unsigned int i = 0; i < own->problem_count; i++)
		finding(doctor, health_topics[topic].check, LEVEL_WARNING,
			own->problems[i].advice, "GPU at %s: %s",
			package->address, own->problems[i].text);
	/* A link that does not exist needs no finding, but an APU's memory
	 * does. */
	if (!own->problem_count &&
	    (own->state != HEALTH_NOT_APPLICABLE || topic == TOPIC_PAGES))
		report_alike(doctor, health, topic, index);
}

void check_health(struct doctor *doctor)
{
	struct health *health = &doctor->health;

	health->root = doctor->root;
	for (unsigned int i = 0; i < doctor->gfx942_count; i++)
		health_add(health, doctor->gfx942_nodes[i]);
	health_compare(health);
	for (int topic = 0; topic < TOPICS; topic++)
		for (unsigned int i = 0; i < health->count; i++)
			report_topic(doctor, health, topic, i);
}
