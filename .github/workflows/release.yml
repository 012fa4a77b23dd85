# A tag such as v0.1.0 drafts a release, with the program and the VS Code extension for each platform.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # The oldest runners, so that the programs need no newer glibc than most systems have.
          - { runner: ubuntu-22.04, platform: linux-x64, program: ptxlens }
          - { runner: ubuntu-22.04-arm, platform: linux-arm64, program: ptxlens }
          - { runner: macos-latest, platform: darwin-arm64, program: ptxlens }
          - { runner: windows-latest, platform: win32-x64, program: ptxlens.exe }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      PLATFORM: ${{ matrix.platform }}
      PROGRAM: ${{ matrix.program }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Build
        run: |
          rustup toolchain install 1.95.0 --profile minimal
          cargo +1.95.0 build --release --locked
      - name: Try the program
        run: |
          test "$("target/release/$PROGRAM" --version)" = "ptxlens ${GITHUB_REF_NAME#v}"
          "target/release/$PROGRAM" build examples/reduce.cu -o - | grep '[.]entry'
      - name: Package
        run: |
          mkdir dist
          cp "target/release/$PROGRAM" .
          tar -czf "dist/ptxlens-$PLATFORM.tar.gz" "$PROGRAM" LICENSE
          npm --prefix editors/vscode ci
          npm --prefix editors/vscode run package -- --binary "$PROGRAM" --out "dist/ptxlens-$PLATFORM.vsix"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: dist

  draft:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --generate-notes --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
