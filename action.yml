name: asplanned
description: Makes the job's later terraform and tofu commands run under asplanned, or explains a saved plan in the job's summary.

inputs:
  verify:
    description: With "true", each apply is followed by the next plan, and fails with exit code 2 if that is not empty.
    default: "false"
  quiet:
    description: With "true", asplanned prints only faults.
    default: "false"
  why:
    description: A saved plan to explain in the job's summary. The action then leaves later steps as they are.
    default: ""
  working-directory:
    description: The root module of that plan.
    default: .

runs:
  using: composite
  steps:
    - name: Identify the source
      id: source
      shell: bash
      run: |
        if [ "$RUNNER_OS" = Windows ]; then
          echo "::error::This action needs a Linux or macOS runner."
          exit 1
        fi
        cd "$GITHUB_ACTION_PATH"
        sum=$(command -v sha256sum || command -v shasum)
        hash=$(find go.mod go.sum cmd internal -type f -print0 | LC_ALL=C sort -z | xargs -0 "$sum" | "$sum" | cut -c 1-32)
        bin=$RUNNER_TEMP/asplanned-$hash
        {
          echo "key=asplanned-$RUNNER_OS-$RUNNER_ARCH-$hash"
          echo "bin=$bin"
          if [ -x "$bin/asplanned" ]; then echo "built=true"; fi
          if command -v go >/dev/null; then echo "go=true"; fi
        } >>"$GITHUB_OUTPUT"

    - name: Restore the programs
      id: cache
      if: steps.source.outputs.built != 'true'
      uses: actions/cache/restore@v4
      with:
        key: ${{ steps.source.outputs.key }}
        path: ${{ steps.source.outputs.bin }}

    # A Go that is there stays on PATH, and fetches the toolchain that go.mod names.
    - name: Install Go
      if: steps.source.outputs.built != 'true' && steps.cache.outputs.cache-hit != 'true' && steps.source.outputs.go != 'true'
      uses: actions/setup-go@v5
      with:
        go-version: stable
        cache: false

    - name: Build the programs
      id: build
      if: steps.source.outputs.built != 'true' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        BIN: ${{ steps.source.outputs.bin }}
      run: |
        export CGO_ENABLED=0 GOTOOLCHAIN=auto GOWORK=off GOOS='' GOARCH=''
        go build -C "$GITHUB_ACTION_PATH" -trimpath -buildvcs=false -ldflags='-s -w' -o "$BIN/" ./cmd/...

    # Saved now, so that a job whose plan fails has a cache too.
    - name: Save the programs
      if: steps.build.outcome == 'success'
      uses: actions/cache/save@v4
      with:
        key: ${{ steps.source.outputs.key }}
        path: ${{ steps.source.outputs.bin }}

    - name: Wrap the later steps
      if: inputs.why == ''
      shell: bash
      env:
        BIN: ${{ steps.source.outputs.bin }}
        VERIFY: ${{ inputs.verify }}
        QUIET: ${{ inputs.quiet }}
      run: |
        command=("$BIN/asplanned" env "--verify=$VERIFY" "--quiet=$QUIET")
        line=$("${command[@]}")
        eval "$line"
        printf '%s\n' "$BIN" "${PATH%%:*}" >>"$GITHUB_PATH"
        # A later setup-terraform puts its own folder first on PATH. So each bash step puts ours back.
        hook=$(mktemp "$RUNNER_TEMP/asplanned-hook.XXXXXX")
        {
          if [ -n "${BASH_ENV:-}" ]; then printf '. %q\n' "$BASH_ENV"; fi
          echo "eval \"\$($(printf '%q ' "${command[@]}"))\""
        } >"$hook"
        echo "BASH_ENV=$hook" >>"$GITHUB_ENV"

    - name: Explain the plan
      if: inputs.why != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BIN: ${{ steps.source.outputs.bin }}
        PLAN: ${{ inputs.why }}
      run: |
        "$BIN/asplanned" why --format markdown "$PLAN" >>"$GITHUB_STEP_SUMMARY"
