name: Set up nvcc-lite
description: Installs nvcc-lite, makes it CMake's launcher, and keeps its cache between runs.

inputs:
  tarball:
    description: The relocatable tarball, as an https URL or a path.
    required: true
  sha256:
    description: >
      The tarball's SHA-256 checksum. Required with a URL. Write it into the workflow, since a
      fork's pull request gets no variables or secrets.
    default: ""
  key:
    description: Tells apart the caches of jobs that build different things.
    default: default
  max-size:
    description: The size limit of the cache.
    default: 2G
  relative-paths:
    description: >
      Makes paths below the workspace relative, so that runners with other folders hit too.
      Objects then hold such paths in __FILE__ and in debug information.
    default: "true"
  remote-storage:
    description: Shared caches, in ccache's syntax. Pass credentials from a secret.
    default: ""
  remote-read-only:
    description: Set to true to upload nothing, as for pull requests.
    default: ""

runs:
  using: composite
  steps:
    - name: Install nvcc-lite
      shell: bash
      run: '"$GITHUB_ACTION_PATH/setup"'
      env:
        TARBALL: ${{ inputs.tarball }}
        SHA256: ${{ inputs.sha256 }}
        CACHE_KEY: nvcc-lite/${{ runner.arch }}/${{ inputs.key }}/${{ github.run_id }}-${{ github.run_attempt }}
        RELATIVE_PATHS: ${{ inputs.relative-paths }}
        MAX_SIZE: ${{ inputs.max-size }}
        REMOTE_STORAGE: ${{ inputs.remote-storage }}
        REMOTE_READ_ONLY: ${{ inputs.remote-read-only }}

    # A saved cache cannot be changed, so each run saves a new one and restores the latest.
    # The path is part of what finds a cache, so it must be spelled alike on every runner.
    - name: Restore the cache, and save it when the job succeeds
      uses: actions/cache@v5
      with:
        path: .nvcc-lite-cache
        key: ${{ env.NVCCLITE_ACTION_KEY }}
        restore-keys: nvcc-lite/${{ runner.arch }}/${{ inputs.key }}/

    - name: Reset the counters
      shell: bash
      run: nvcc-lite --zero-stats
