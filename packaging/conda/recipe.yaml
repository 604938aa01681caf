# For rattler-build. It packs the unpacked tarball at NVCC_LITE_TREE, which brings its own libraries
# and so adds none to an environment. packaging/build-packages sets both variables.
package:
  name: nvcc-lite
  version: ${{ env.get("NVCC_LITE_RELEASE") }}

source:
  path: ${{ env.get("NVCC_LITE_TREE") }}
  use_gitignore: false

build:
  number: 0
  script:
    - cp -a bin lib libexec share "$PREFIX"/
  dynamic_linking:
    binary_relocation: false

requirements:
  run:
    - __glibc >=2.28

tests:
  - script:
      - nvcc-lite --version

about:
  summary: A compiler cache for CUDA, C and C++
  license: Apache-2.0
  license_file: share/doc/nvcc-lite/copyright
