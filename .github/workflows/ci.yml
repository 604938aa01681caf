name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    container:
      image: debian:12
      # Some tests make mount namespaces. --init reaps the daemons that they stop.
      options: --init --privileged
    steps:
      - name: Install the CUDA compiler
        run: |
          apt-get update
          apt-get install -y --no-install-recommends bzip2 ca-certificates curl git
          curl -fsSLO https://developer.download.nvidia.com/compute/cuda/repos/debian12/x86_64/cuda-keyring_1.1-1_all.deb
          dpkg -i cuda-keyring_1.1-1_all.deb && rm cuda-keyring_1.1-1_all.deb
          apt-get update
          apt-get install -y --no-install-recommends cuda-compiler-13-0 cuda-cudart-dev-13-0 libcublas-dev-13-0
          echo CUDA_HOME=/usr/local/cuda-13.0 >>"$GITHUB_ENV"
      - uses: actions/checkout@v4
      # tests/run takes MinIO, ccache and sccache from conda-forge.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: git config --global --add safe.directory "$PWD"
      - run: .ci/run
