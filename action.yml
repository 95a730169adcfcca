name: semdiff
description: Runs a suite against an LLM, compares it with a committed baseline, and fails on a regression.
branding: {icon: check-circle, color: green}

inputs:
  suite:
    description: The suite, or a JSONL of prompts.
    required: true
  baseline:
    description: The committed run to compare with.
    required: true
  gate:
    description: regression, significant, cases or none. By default the number of attempts decides.
    default: ""
  model:
    description: Overrides the suite's target.
    default: ""
  repeat:
    description: Overrides the suite's number of attempts.
    default: ""
  policy:
    description: For cases without checks. A mode, or one PATH=MODE per line.
    default: ""
  fail-on:
    description: Any of model, fingerprint and finish-reason, separated by commas.
    default: ""
  models:
    description: Which of semdiff's own models to fetch and cache. english, multilingual or none.
    default: english
  comment:
    description: Whether to keep one comment on the pull request up to date. Needs pull-requests write.
    default: "false"
  github-token:
    description: The token that posts the comment.
    default: ${{ github.token }}
  working-directory:
    description: The directory in which the commands run.
    default: .

outputs:
  exit-code:
    description: 0 for no regression, 1 for a regression, 2 for no verdict.
    value: ${{ steps.compare.outputs.exit-code }}
  folder:
    description: The directory with run.jsonl, report.json, report.html and junit.xml.
    value: ${{ steps.compare.outputs.folder }}

runs:
  using: composite
  steps:
    # Uses the job's Python, so that a python target can import the project's packages.
    - name: Install semdiff if it is missing
      id: install
      shell: bash
      env:
        MODELS: ${{ inputs.models }}
      run: |
        if [[ ! "$MODELS" =~ ^(english|multilingual|none)$ ]]; then
          echo "The input models must be english, multilingual or none." >&2
          exit 2
        fi
        if ! python -c 'import sys; sys.exit(sys.version_info < (3, 14))'; then
          echo "semdiff needs Python 3.14 or later. Run actions/setup-python before this action." >&2
          exit 2
        fi
        if ! python -m pip show --quiet pytest-semdiff 2> /dev/null; then
          export PIP_EXTRA_INDEX_URL="${PIP_EXTRA_INDEX_URL:-https://download.pytorch.org/whl/cpu}"
          python -m pip install "${GITHUB_ACTION_PATH}[anthropic,openai]"
        fi
        version=$(semdiff --version)
        # The Python version determines the runtime, and therefore the files in the cache.
        python_tag=$(python -c 'import sys; print(sys.implementation.cache_tag)')
        echo "key=${version// /-}-$python_tag-$MODELS-$RUNNER_OS-$RUNNER_ARCH" >> "$GITHUB_OUTPUT"

    - name: Restore the models
      id: cache
      if: inputs.models != 'none'
      uses: actions/cache/restore@v6
      with:
        key: ${{ steps.install.outputs.key }}
        path: |
          ~/.cache/huggingface/hub
          ~/.cache/semdiff
          ~/Library/Caches/semdiff

    - name: Fetch the models
      if: inputs.models != 'none'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        MODELS: ${{ inputs.models }}
      run: |
        if [[ "$MODELS" == multilingual ]]; then semdiff fetch --multilingual; else semdiff fetch; fi

    # A post-job step would be skipped when the gate fails.
    - name: Save the models
      if: inputs.models != 'none' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        key: ${{ steps.install.outputs.key }}
        path: |
          ~/.cache/huggingface/hub
          ~/.cache/semdiff
          ~/Library/Caches/semdiff

    - name: Run the suite and compare
      id: compare
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SUITE: ${{ inputs.suite }}
        BASELINE: ${{ inputs.baseline }}
        GATE: ${{ inputs.gate }}
        MODEL: ${{ inputs.model }}
        REPEAT: ${{ inputs.repeat }}
        POLICY: ${{ inputs.policy }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        output_directory=$(mktemp -d "$RUNNER_TEMP/semdiff.XXXXXX")
        run_path="$output_directory/run.jsonl"
        summary_path="$output_directory/summary.md"
        run_flags=(--out "$run_path" --report "$summary_path")
        run_flags+=(${MODEL:+"--model=$MODEL"} ${REPEAT:+"--repeat=$REPEAT"})
        compare_flags=(${GATE:+"--gate=$GATE"} ${FAIL_ON:+"--fail-on=$FAIL_ON"})
        for name in summary.md report.json report.html junit.xml; do
          compare_flags+=(--report "$output_directory/$name")
        done
        while read -r line; do compare_flags+=(${line:+"--policy=$line"}); done <<< "$POLICY"

        # The runner must not interpret a model's output in the log as a workflow command.
        stop_token=$(python -c 'import secrets; print(secrets.token_hex())')
        echo "::stop-commands::$stop_token"
        exit_code=2
        if [[ ! -f "$BASELINE" ]]; then
          echo "There is no baseline $BASELINE. Write it with semdiff run, and commit it."
        elif [[ ! "$GATE" =~ ^(regression|significant|cases|none)?$ ]]; then
          echo "The input gate must be regression, significant, cases or none."
        elif semdiff run "${run_flags[@]}" -- "$SUITE"; then
          rm "$summary_path"
          exit_code=0
          semdiff compare "${compare_flags[@]}" -- "$BASELINE" "$run_path" || exit_code=$?
        fi
        echo "::$stop_token::"

        if [[ ! -f "$summary_path" ]]; then
          echo "## semdiff reached no verdict. See the job's log for the reason." > "$summary_path"
        fi
        cat "$summary_path" >> "$GITHUB_STEP_SUMMARY"
        printf 'exit-code=%s\nfolder=%s\n' "$exit_code" "$output_directory" >> "$GITHUB_OUTPUT"

    - name: Update the comment
      if: inputs.comment == 'true' && github.event.pull_request.number
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.github-token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        SUITE: ${{ inputs.working-directory }}/${{ inputs.suite }}
        MODEL: ${{ inputs.model }}
        OUTPUT_DIRECTORY: ${{ steps.compare.outputs.folder }}
        EXIT_CODE: ${{ steps.compare.outputs.exit-code }}
      run: python "$GITHUB_ACTION_PATH/action/comment.py"

    - name: Apply the gate
      shell: bash
      env:
        EXIT_CODE: ${{ steps.compare.outputs.exit-code }}
      run: exit "$EXIT_CODE"
