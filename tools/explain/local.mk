kfdrt_SOURCES += \
	tools/explain/batch.c tools/explain/batch.h \
	tools/explain/command.c \
	tools/explain/group.c tools/explain/group.h
