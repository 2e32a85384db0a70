#include "common/options.h"

#include <ctype.h>
#include <kfdrt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct option_variable option_variable(const char *option)
{
	struct option_variable variable;

	snprintf(variable.name, sizeof(variable.name), "KFDRT_%s", option);
	for (char *c = variable.name; *c; c++)
		*c = (char)toupper((unsigned char)*c);
	return variable;
}

uint64_t option_value(const char *option)
{
	char text[32];

	if (kfdrt_get_option(option, text, sizeof(text)))
		return 0;
	return strcmp(text, "on") ? strtoull(text, NULL, 0) : 1;
}
