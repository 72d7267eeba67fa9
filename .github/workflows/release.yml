# Not yet run; see docs/python.md.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          rust-toolchain: "1.95"
          args: --release --out wheels
      - name: Run the README's example on the wheel
        run: python scripts/try_package.py wheels/*.whl
      - name: Pack the binary that the wheel has
        env:
          NAME: memwell-${{ matrix.target }}
        run: |
          mkdir dist "$NAME"
          cp wheels/*.whl dist
          python -m zipfile -e wheels/*.whl unpacked
          cp unpacked/*.data/scripts/memwell* LICENSE-* README.md "$NAME"
          chmod +x "$NAME"/memwell*
          if [ "$RUNNER_OS" = Windows ]; then
            python -m zipfile -c "dist/$NAME.zip" "$NAME"
          else
            tar -czf "dist/$NAME.tar.gz" "$NAME"
          fi
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.target }}
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum memwell* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag memwell* SHA256SUMS
