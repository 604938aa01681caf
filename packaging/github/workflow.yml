# A sample for .github/workflows/, with this folder copied to .github/actions/nvcc-lite/.
name: build
on: [push, pull_request]

jobs:
  build:
    runs-on: ubuntu-latest
    container: nvidia/cuda:13.0.0-devel-ubuntu24.04
    steps:
      - run: apt-get update && apt-get install -y cmake curl git ninja-build zstd
      - uses: actions/checkout@v4
      - uses: ./.github/actions/nvcc-lite
        with:
          tarball: https://example.com/nvcc-lite-0.2.0-linux-x86_64.tar.gz
          sha256: ${{ vars.NVCC_LITE_SHA256 }}
          key: release
          remote-storage: ${{ secrets.NVCC_LITE_REMOTE_STORAGE }}
          remote-read-only: ${{ github.event_name == 'pull_request' }}
      - run: cmake -B build -G Ninja && cmake --build build
      # This also waits for uploads to the shared cache.
      - run: nvcc-lite stats
        if: always()
