name: CI
on:
  pull_request:
  merge_group:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    # Debian with the oldest Rust that Cargo.toml allows. .ci/run installs the rest.
    container: rust:1.95-trixie
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: |
            /usr/local/cargo/registry
            target/debug
          key: test-${{ hashFiles('Cargo.lock', 'Cargo.toml') }}
      - run: rustup component add clippy rustfmt
      - run: .ci/run
