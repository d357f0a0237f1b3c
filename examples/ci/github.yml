# Save as .github/workflows/test.yml.
name: Test
on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          # A suggestion counts the lines of the head, not of the merge.
          ref: ${{ github.event.pull_request.head.sha }}
          # darn suspects what the last commits changed.
          fetch-depth: 20
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install pytest
      - run: pytest

      - id: darn
        if: failure()
        uses: darn/darn@main
        with:
          test: pytest
          args: |
            --timeout=2m
      - if: failure() && steps.darn.outputs.reports
        uses: actions/upload-artifact@v4
        with:
          name: darn-${{ steps.darn.outputs.status }}
          path: ${{ steps.darn.outputs.reports }}
