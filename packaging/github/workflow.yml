# A sample for .github/workflows/, with this folder copied to .github/actions/nvcc-lite/.
name: build
on: [push, pull_request]

jobs:
  build:
    runs-on: ubuntu-latest
    container: nvidia/cuda:13.0.0-devel-ubuntu24.04
    steps:
      - run: apt-get update && apt-get install -y cmake curl git ninja-build zstd
      - uses: actions/checkout@v5
      - uses: ./.github/actions/nvcc-lite
        with:
          tarball: https://example.com/nvcc-lite-0.2.0-linux-x86_64.tar.gz
          # Not in a variable or a secret: a fork's pull request gets neither.
          sha256: THE_TARBALLS_CHECKSUM
          key: release
          remote-storage: ${{ secrets.NVCC_LITE_REMOTE_STORAGE }}
          remote-read-only: ${{ github.event_name == 'pull_request' }}
      - run: cmake -B build -G Ninja && cmake --build build
      - uses: ./.github/actions/nvcc-lite/finish
        if: always()
