# An image that holds kfdrt and the libraries that a HIP program needs, and
# nothing else. docs/containers.md describes it.

# The image's C and C++ libraries are this system's. They must be at least as
# new as those that a program was built with.
ARG BASE=debian:13

FROM $BASE AS build
COPY . /source
RUN BUILD_DIR=/build /source/quickstart --prefix=/usr CFLAGS=-O2 && \
    make -C /build install DESTDIR=/installed && \
    /source/tools/stage-image /installed /image

FROM scratch
COPY --from=build /image /
ENV PATH=/usr/bin LD_LIBRARY_PATH=/usr/lib/kfdrt
USER 65534:65534
CMD ["kfdrt", "doctor"]
