name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 90  # for a run that finds no cache
    strategy:
      fail-fast: false
      matrix:
        python: ["3.14", "3.15"]
    env:
      PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          # The wheel check needs 3.15. The last version becomes `python3`.
          python-version: |
            3.15
            ${{ matrix.python }}
      - id: cache
        uses: actions/cache/restore@v6
        with:
          key: models-${{ matrix.python }}-${{ hashFiles('src/semdiff/inference/**/*.py', 'src/semdiff/profile.json', 'tests/support/install_test_dependencies.py') }}
          restore-keys: models-${{ matrix.python }}-
          path: |
            ~/.cache/huggingface/hub
            ~/.cache/semdiff
            ~/.cache/semdiff-tests
      - run: .ci/run
      # Only the default branch's caches are visible to other branches, so only it saves them.
      - if: github.event_name == 'push' && steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@v6
        with:
          key: ${{ steps.cache.outputs.cache-primary-key }}
          path: |
            ~/.cache/huggingface/hub
            ~/.cache/semdiff
            ~/.cache/semdiff-tests
