# Save as .github/workflows/accord.yml, and make the job `gate` a required check.
name: accord

on:
  pull_request:
    # `edited` runs it again when the target branch changes.
    types: [opened, synchronize, reopened, edited]
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7

      # Set up here what your tests need.

      # Replace OWNER and REVISION: where you keep accord, and a commit of it.
      - uses: OWNER/accord@REVISION
        id: accord

      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() && steps.accord.outputs.reports != '' }}
        with:
          name: accord-reports
          path: ${{ steps.accord.outputs.reports }}
