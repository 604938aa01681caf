# syntax=docker/dockerfile:1
# A sample, with nvcc-lite's tarball in the build's context. For a shared cache, build with
#   --secret id=remote_storage,env=NVCC_LITE_REMOTE_STORAGE
FROM nvidia/cuda:13.0.0-devel-ubuntu24.04
RUN apt-get update && apt-get install -y cmake ninja-build
RUN --mount=type=bind,source=nvcc-lite-0.2.0-linux-x86_64.tar.gz,target=/tmp/nvcc-lite.tar.gz \
    tar -xzf /tmp/nvcc-lite.tar.gz --strip-components=1 -C /usr/local

ENV NVCC_LITE_DIR=/var/cache/nvcc-lite NVCC_LITE_MAX_SIZE=5G
WORKDIR /src
COPY . .
# The daemon is killed when a RUN ends, so `run` waits for the uploads, also if the build fails.
RUN --mount=type=cache,target=/var/cache/nvcc-lite \
    --mount=type=secret,id=remote_storage,env=NVCC_LITE_REMOTE_STORAGE \
    cmake -B build -G Ninja && nvcc-lite run -- cmake --build build
