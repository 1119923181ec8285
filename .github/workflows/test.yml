name: test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          fetch-depth: 0 # the linter and e2e/released compare with the released commit
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Allow the user namespaces that Wine and qemu run in
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run

  native:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
      - name: Build and install
        if: runner.os != 'Windows'
        run: sh scripts/install.sh "$RUNNER_TEMP/installed"
      - name: Build and install, with the PowerShell that Windows ships
        if: runner.os == 'Windows'
        shell: powershell
        run: ./scripts/install.ps1 -Folder "$env:RUNNER_TEMP/installed" -AddToPath
      - name: Demo and doctor, away from the checkout
        working-directory: ${{ runner.temp }}
        run: |
          installed/cordon demo
          installed/cordon doctor
      # With CI set, a test fails for want of a tool that only the Linux job installs.
      - name: Test
        run: env -u CI CGO_ENABLED=0 go test -trimpath -timeout 30m ./...
