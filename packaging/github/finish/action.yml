name: Finish nvcc-lite
description: >
  Waits for the uploads, shows the counters, and saves the cache of a job that has failed.
  Make it the job's last step, with `if: always()`.

runs:
  using: composite
  steps:
    # Without the key, the job failed before nvcc-lite was installed.
    - name: Finish the uploads and show the counters
      if: always() && env.NVCCLITE_ACTION_KEY != ''
      shell: bash
      run: |
        nvcc-lite stats --markdown >>"$GITHUB_STEP_SUMMARY"
        nvcc-lite stats

    # actions/cache saves only after a job that succeeds.
    - name: Save the cache
      if: always() && env.NVCCLITE_ACTION_KEY != '' && job.status != 'success'
      uses: actions/cache/save@v5
      with:
        path: .nvcc-lite-cache
        key: ${{ env.NVCCLITE_ACTION_KEY }}
