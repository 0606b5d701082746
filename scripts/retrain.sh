#!/bin/sh
# Trains the shipped risk model, and puts its test results between the markers in docs/risk.md.
# Usage, from the project's root: retrain.sh CLONEFATE FOLDER_OF_REPOSITORIES
set -eu

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

"$1" retrain "$2"/*/ -o src/risk/shipped.model > "$scratch/tables"
# Of the first table, the page keeps each project's name and AUC.
{ sed '/^$/,$d' "$scratch/tables" | cut -d '|' -f 1,2,7,11; sed -n '/^$/,$p' "$scratch/tables"; } > "$scratch/short"
sed -e '/^<!-- results -->$/,/^<!-- end of results -->$/{/^<!--/!d;}' \
    -e "/^<!-- results -->\$/r $scratch/short" docs/risk.md > "$scratch/page"
cp "$scratch/page" docs/risk.md
cat "$scratch/tables"
