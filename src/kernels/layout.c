#include "kernels/layout.h"

#include <assert.h>

static_assert(KFDRT_STEP_UNITS <= 256, "the box shader's 16-bit reciprocals");
static_assert(sizeof(struct kfdrt_blit_entry) == 24, "no padding after end");
static_assert(sizeof(struct kfdrt_blit_box_record) == 104, "likewise");
