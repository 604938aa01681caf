# A sample .gitlab-ci.yml. Set NVCC_LITE_SHA256 in the project's CI/CD variables, and for a shared
# cache, NVCC_LITE_REMOTE_STORAGE.
build:
  image: nvidia/cuda:13.0.0-devel-ubuntu24.04
  variables:
    TARBALL: https://example.com/nvcc-lite-0.2.0-linux-x86_64.tar.gz
    # GitLab can only keep folders below the checkout, whose path differs between runners.
    NVCC_LITE_DIR: $CI_PROJECT_DIR/.nvcc-lite-cache
    NVCC_LITE_BASE_DIR: $CI_PROJECT_DIR
    NVCC_LITE_MAX_SIZE: 2G
    CMAKE_C_COMPILER_LAUNCHER: nvcc-lite
    CMAKE_CXX_COMPILER_LAUNCHER: nvcc-lite
    CMAKE_CUDA_COMPILER_LAUNCHER: nvcc-lite
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      variables:
        NVCC_LITE_REMOTE_READ_ONLY: "true"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  cache:
    key: nvcc-lite-$CI_JOB_NAME_SLUG
    paths: [.nvcc-lite-cache]
    when: always
  before_script:
    - apt-get update && apt-get install -y cmake curl ninja-build
    - curl --fail --location --output /tmp/nvcc-lite.tar.gz "$TARBALL"
    - echo "$NVCC_LITE_SHA256  /tmp/nvcc-lite.tar.gz" | sha256sum --check
    - tar -xzf /tmp/nvcc-lite.tar.gz --strip-components=1 -C /usr/local
    - nvcc-lite --zero-stats
  script:
    - cmake -B build -G Ninja
    # The container ends with this script, so `run` waits for the uploads, also if the build fails.
    - nvcc-lite run -- cmake --build build
  after_script:
    # If the script was killed, this uploads what it left.
    - nvcc-lite stats
