# Sources and tests for copies.
src_api_libapi_la_SOURCES += \
	src/api/copy/writes.c src/api/copy/writes.h \
	src/api/kfdrt_copies.h
src_api_hip_libamdhip64_la_SOURCES += \
	src/api/hip/copy/driver.c \
	src/api/hip/copy/owners.c \
	src/api/hip/copy/owners.h \
	src/api/hip/copy/transfer.c \
	src/api/hip/copy/transfer.h
