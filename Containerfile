# An image that holds kfdrt and the libraries that it loads, and nothing else.
# docs/install.md has its size, and the device settings that it needs.

FROM docker.io/library/debian:12 AS build
COPY . /source
RUN BUILD_DIR=/build /source/quickstart --prefix=/usr && \
    make -C /build install DESTDIR=/installed && \
    /source/tools/stage-image /installed /image

FROM scratch
COPY --from=build /image /
ENV PATH=/usr/bin LD_LIBRARY_PATH=/usr/lib/kfdrt
USER 65534:65534
CMD ["kfdrt", "doctor"]
