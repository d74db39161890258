name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, node: '20.19' }
          - { os: ubuntu-latest, node: '22' }
          - { os: ubuntu-latest, node: '24' }
          - { os: macos-latest, node: '24' }
          - { os: windows-latest, node: '24' }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - run: npm ci --ignore-scripts
      - name: Install the Chromium that this Playwright is made for
        run: npx playwright-core install --with-deps --no-shell chromium
      - name: Install a virtual display and the tools that look at it
        if: runner.os == 'Linux'
        run: |
          sudo apt-get install -y --no-install-recommends xvfb xauth openbox xdotool x11-utils ffmpeg
          # Ubuntu denies user namespaces, which Chrome's sandbox needs, to programs that it did not package.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      # The Linux runner has Mozilla's own deb.
      - name: Make sure of an installed Firefox
        if: runner.os != 'Windows'
        run: command -v firefox || test -d /Applications/Firefox.app || brew install --cask firefox
      - run: npm test
        env:
          TABYARD_REQUIRE_DESKTOP: '1'
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: test-results-${{ matrix.os }}-node-${{ matrix.node }}
          path: test-results

  package:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: '24'
          cache: npm
      # A deb must name a home page.
      - run: npm run package -- "--config.extraMetadata.homepage=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
        shell: bash
      - run: npm pack --pack-destination dist
        if: runner.os == 'Linux'
      - uses: actions/upload-artifact@v4
        with:
          name: tabyard-${{ runner.os }}
          if-no-files-found: error
          path: |
            dist/*.dmg
            dist/*.exe
            dist/*.AppImage
            dist/*.deb
            dist/*.tgz
