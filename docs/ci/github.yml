# Save as .github/workflows/clonefate.yml, and set the repository variable CLONEFATE_GIT to the URL that you
# install clonefate from.
name: clonefate
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the merge base must be there
      - name: Install clonefate
        run: cargo install --locked --git "$CLONEFATE_GIT" clonefate
        env:
          CLONEFATE_GIT: ${{ vars.CLONEFATE_GIT }}
      - name: Look for fixes that missed a copy
        run: clonefate check HEAD --base "origin/$GITHUB_BASE_REF" --format github
