/* hipMemAdvise() and hipMemRangeGetAttribute(). */
#include "support.h"

#define SIZE 8192

static int read_one(hipMemRangeAttribute which, const void *memory)
{
	int value = 99;

	OK(hipMemRangeGetAttribute(&value, sizeof(value), which, memory, SIZE));
	return value;
}

START_TEST(advice_is_checked)
{
	const hipMemoryAdvise prefer = hipMemAdviseSetPreferredLocation;
	char *memory = buffer(MANAGED, SIZE, 0);

	INVALID(hipMemAdvise(NULL, SIZE, prefer, 999));
	INVALID(hipMemAdvise(memory, 0, prefer, 999));
	INVALID(hipMemAdvise_v2(
		memory, SIZE, prefer,
		(hipMemLocation){ hipMemLocationTypeInvalid, 0 }));
	INVALID(hipMemAdvise_v2(memory, SIZE, prefer,
				(hipMemLocation){ 5, 0 }));
	EXPECT(hipMemAdvise(memory, SIZE + 1, prefer, device_count()),
	       hipErrorInvalidDevice);
	EXPECT(hipMemAdvise(memory, SIZE, hipMemAdviseSetAccessedBy, -2),
	       hipErrorInvalidDevice);
	OK(hipMemAdvise(memory, SIZE, hipMemAdviseSetReadMostly, 999));
	OK(hipMemAdvise(memory, SIZE, hipMemAdviseUnsetReadMostly, 999));
	INVALID(hipMemAdvise(memory, SIZE + 1, prefer, 0));
	INVALID(hipMemAdvise(memory, SIZE, 7, 0));
	INVALID(hipMemAdvise(buffer(DEVICE, SIZE, 0), SIZE, prefer, 0));
}
END_TEST

START_TEST(queries_are_checked)
{
	const hipMemRangeAttribute which = hipMemRangeAttributeReadMostly;
	char *memory = buffer(MANAGED, SIZE, 0);
	int values[2];

	INVALID(hipMemRangeGetAttribute(NULL, 4, which, memory, SIZE));
	INVALID(hipMemRangeGetAttribute(values, 0, which, memory, SIZE));
	INVALID(hipMemRangeGetAttribute(values, 8, which, memory, SIZE));
	INVALID(hipMemRangeGetAttribute(values, 4, 5, memory, SIZE));
	INVALID(hipMemRangeGetAttribute(values, 4, which,
					buffer(DEVICE, SIZE, 0), SIZE));
	INVALID(hipMemRangeGetAttribute(values, 4, which,
					buffer(PINNED, SIZE, 0), SIZE));
	INVALID(hipMemRangeGetAttribute(values, 4, which, NULL, SIZE));
	INVALID(hipMemRangeGetAttribute(values, 4, which, memory, 0));
	INVALID(hipMemRangeGetAttribute(values, 4, which, memory, SIZE + 1));
	INVALID(hipMemRangeGetAttribute(
		values, 6, hipMemRangeAttributeAccessedBy, memory, SIZE));
}
END_TEST

START_TEST(advice_reads_back)
{
	const hipMemRangeAttribute preferred =
		hipMemRangeAttributePreferredLocation;
	char *memory = buffer(_i, SIZE, 1);

	ck_assert_int_eq(read_one(preferred, memory), hipInvalidDeviceId);
	for (int location = hipCpuDeviceId; location < device_count();
	     location++) {
		OK(hipMemAdvise(memory, SIZE, hipMemAdviseSetPreferredLocation,
				location));
		ck_assert_int_eq(read_one(preferred, memory), location);
	}
	OK(hipMemAdvise(memory, SIZE, hipMemAdviseUnsetPreferredLocation, 0));
	ck_assert_int_eq(read_one(preferred, memory), hipInvalidDeviceId);

	for (int on = 1; on >= 0; on--) {
		OK(hipMemAdvise(memory, SIZE,
				on ? hipMemAdviseSetReadMostly
				   : hipMemAdviseUnsetReadMostly,
				0));
		OK(hipMemAdvise(memory, SIZE,
				on ? hipMemAdviseSetCoarseGrain
				   : hipMemAdviseUnsetCoarseGrain,
				0));
		ck_assert_int_eq(
			read_one(hipMemRangeAttributeReadMostly, memory), on);
		ck_assert_int_eq(
			read_one(hipMemRangeAttributeCoherencyMode, memory),
			on);
	}
	ck_assert(holds(memory, SIZE, 1));
}
END_TEST

START_TEST(the_list_of_devices_is_padded)
{
	char *memory = buffer(_i, SIZE, 1);
	int list[KFDRT_MAX_DEVICES + 1];

	OK(hipMemAdvise(memory, SIZE, hipMemAdviseSetAccessedBy,
			hipCpuDeviceId));
	for (int i = 0; i < device_count(); i++)
		OK(hipMemAdvise(memory, SIZE, hipMemAdviseSetAccessedBy, i));
	OK(hipMemRangeGetAttribute(list, sizeof(list),
				   hipMemRangeAttributeAccessedBy, memory,
				   SIZE));
	for (int i = 0; i < (int)COUNT(list); i++)
		ck_assert_int_eq(list[i],
				 i < device_count() ? i : hipInvalidDeviceId);

	OK(hipMemAdvise(memory, SIZE, hipMemAdviseUnsetAccessedBy, 0));
	ck_assert_int_ne(read_one(hipMemRangeAttributeAccessedBy, memory), 0);
}
END_TEST

void add_advice_tests(Suite *suite)
{
	TCase *group = add_group(suite, "advice");

	tcase_add_test(group, advice_is_checked);
	tcase_add_test(group, queries_are_checked);
	tcase_add_loop_test(group, advice_reads_back, REGISTERED, MANAGED + 1);
	tcase_add_loop_test(group, the_list_of_devices_is_padded, REGISTERED,
			    MANAGED + 1);
}
