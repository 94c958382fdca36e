# podman build --tag localhost/xpuview:0.1.0 .
# docker build --tag localhost/xpuview:0.1.0 --file Containerfile .
ARG BASE=debian:12

FROM $BASE AS build
WORKDIR /src
COPY scripts/setup scripts/
RUN scripts/setup image
COPY . .
RUN scripts/image --files /image

# scripts/image follows this stage too, so keep to one plain value on each line.
FROM scratch
COPY --from=build /image /
LABEL org.opencontainers.image.title=xpuview
LABEL org.opencontainers.image.licenses=Apache-2.0
ENV PATH=/usr/bin
USER 65532:65532
EXPOSE 8750/tcp
ENTRYPOINT ["/usr/bin/xpuview"]
