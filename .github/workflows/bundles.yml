name: Bundles

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - name: Add the OpenMP library, for LightGBM
        if: runner.os == 'macOS'
        run: brew install libomp
      - run: python packaging/launch.py --bundle
      - name: Try the bundle
        run: dist/dagstudio/dagstudio report resources/examples/13-nhefs.dagstudio -o report.pdf
      - name: Pack it, as an upload loses permissions and links
        run: tar -czf "dagstudio-${{ runner.os }}.tar.gz" -C dist .
      - uses: actions/upload-artifact@v4
        with:
          name: dagstudio-${{ runner.os }}
          path: dagstudio-*.tar.gz
