#!/usr/bin/env bash
# Puts clonefate on the job's PATH: from a wheel, from the cache, or built from the action's source.
# With the argument `key`, prints the cache's key instead.
set -euo pipefail
root=$RUNNER_TEMP/clonefate

if [ "${1:-}" = key ]; then
  cd "$GITHUB_ACTION_PATH"
  digest=$(find Cargo.toml Cargo.lock build.rs grammars src -type f -print0 | sort -z | xargs -0 cat | git hash-object --stdin)
  echo "key=clonefate-${ImageOS:-$RUNNER_OS}-$RUNNER_ARCH-$digest"
  exit
fi

if [ -n "${INPUT_WHEEL:-}" ]; then
  python3 -m pip install --quiet --no-deps --upgrade --target "$root" -- "$INPUT_WHEEL"
elif [ ! -x "$root/bin/clonefate" ]; then
  # From here, the toolchain and cargo settings of the checked project do not apply.
  cd "$GITHUB_ACTION_PATH"
  needed=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
  present=$(cargo --version | cut -d ' ' -f 2)
  cargo=(cargo)
  if [ "$(printf '%s\n' "$needed" "$present" | sort -V | head -n 1)" != "$needed" ]; then
    cargo=(rustup run --install "$needed" cargo)
  fi
  "${cargo[@]}" install --locked --path . --root "$root"
fi
echo "$root/bin" >> "$GITHUB_PATH"
