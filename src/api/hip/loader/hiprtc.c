/*
 * The hiprtc calls, which HIP's library held until ROCm 7. They are passed to
 * AMD's libhiprtc, so these names hide nothing from a program that links both.
 */
#include "hip/common/error.h"
#include "hip/common/thread.h"

#include <dlfcn.h>

#define HIPRTC_ERROR_INTERNAL_ERROR 11

/* The longest call takes eight arguments, and each is an integer or a pointer.
 * On this ABI, a function ignores those that it does not take. */
typedef uintptr_t word;
typedef int any_call(word, word, word, word, word, word, word, word);

static void *open_hiprtc(int flags)
{
	static const char names[][16] = { "libhiprtc.so.7", "libhiprtc.so.6",
					  "libhiprtc.so" };
	void *library = NULL;

	for (size_t i = 0; !library && i < sizeof(names) / sizeof(*names); i++)
		library = dlopen(names[i], RTLD_LAZY | flags);
	return library;
}

/* The program's own copy of the library comes first. It is never closed. */
static void *find(const char *name)
{
	int state = hip_cancel_disable();
	void *library = open_hiprtc(RTLD_NOLOAD);

	if (!library)
		library = open_hiprtc(0);

	void *function = library ? dlsym(library, name) : NULL;

	hip_cancel_restore(state);
	if (!function)
		hip_record(hipErrorNotSupported,
			   "%s needs AMD's libhiprtc, which was not found",
			   name);
	return function;
}

#pragma GCC visibility push(default)

#define FORWARD(name)                                                    \
	any_call name;                                                   \
	int name(word a, word b, word c, word d, word e, word f, word g, \
		 word h)                                                 \
	{                                                                \
		any_call *call = find(#name);                            \
                                                                         \
		return call ? call(a, b, c, d, e, f, g, h)               \
			    : HIPRTC_ERROR_INTERNAL_ERROR;               \
	}

FORWARD(hiprtcAddNameExpression)
FORWARD(hiprtcCompileProgram)
FORWARD(hiprtcCreateProgram)
FORWARD(hiprtcDestroyProgram)
FORWARD(hiprtcGetCode)
FORWARD(hiprtcGetCodeSize)
FORWARD(hiprtcGetLoweredName)
FORWARD(hiprtcGetProgramLog)
FORWARD(hiprtcGetProgramLogSize)
FORWARD(hiprtcLinkAddData)
FORWARD(hiprtcLinkAddFile)
FORWARD(hiprtcLinkComplete)
FORWARD(hiprtcLinkCreate)
FORWARD(hiprtcLinkDestroy)
FORWARD(hiprtcVersion)
FORWARD(hiprtcGetBitcode)
FORWARD(hiprtcGetBitcodeSize)

const char *hiprtcGetErrorString(int result);
const char *hiprtcGetErrorString(int result)
{
	const char *(*call)(int) = find(__func__);

	return call ? call(result) : "AMD's libhiprtc was not found";
}

#pragma GCC visibility pop
