# The server, with the command line. From the checkout, with BuildKit or podman:
#   docker build -f deploy/Dockerfile .

# Debian 12 or 13. The latter's Mesa is the faster.
ARG BASE=debian:13-slim
# "source", or "prebuilt" to take build/packages, which must be for the base's release.
ARG PACKAGES=source

FROM ${BASE} AS source
WORKDIR /src
COPY run packages.txt ./
RUN ./run install compile client decode tools server convert fonts mesa package wheel
COPY . .
RUN --mount=type=cache,target=/root/.cache/ccache ./run packages

FROM scratch AS prebuilt
COPY build/packages/ /src/build/packages/

FROM ${PACKAGES} AS packages

FROM ${BASE}
# Not empty to add the package for STEP files, with Open CASCADE.
ARG STEP=
COPY --from=packages /src/build/packages/scenecast-server_*.deb \
  /src/build/packages/scenecast-step_*.deb /src/build/packages/scenecast-tools_*.deb /tmp/install/
COPY run packages.txt /tmp/install/
# Of the package of CJK fonts, the server reads only the regular sans.
RUN /tmp/install/run install video \
  && { [ -n "$STEP" ] || rm /tmp/install/scenecast-step_*.deb; } \
 && apt-get update --quiet \
 && DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends /tmp/install/*.deb \
 && rm -rf /tmp/install /var/lib/apt/lists/* /var/cache/apt \
    /usr/share/fonts/opentype/noto/NotoSerifCJK-* /usr/share/fonts/opentype/noto/NotoSansCJK-Bold.ttc \
 && useradd --uid 10001 --user-group --home-dir /var/lib/scenecast --shell /usr/sbin/nologin scenecast \
 && install -d -o scenecast -g scenecast /var/lib/scenecast

# NVIDIA's toolkit mounts the driver, but not every version tells EGL of it. NVENC needs compute too.
COPY deploy/10_nvidia.json /usr/share/glvnd/egl_vendor.d/
ENV NVIDIA_DRIVER_CAPABILITIES=graphics,video,compute,utility

USER 10001:10001
# The data, and Mesa's cache of shaders. Nothing else is written.
VOLUME /var/lib/scenecast
# For programs, and for browsers.
EXPOSE 7421 8421
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["scenecast", "--timeout", "4", "health"]
# It refuses to start without --tokens, --tls-client-ca or --insecure.
ENTRYPOINT ["scenecast-server", "--listen", "0.0.0.0:7421", "--web", ":8421", \
            "--data-dir", "/var/lib/scenecast/data"]
