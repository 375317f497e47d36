#!/usr/bin/env bash
# Rebuilds lexicons/words.txt and its licence from Debian's scowl package.
set -euo pipefail
cd "$(dirname "$0")/.."
export LC_ALL=C

# Prints "word size" for each list, in lower case and without possessives or accented words.
entries() {
    local size=$1 label=$2 kind=$3 list
    for list in /usr/share/dict/scowl/{english,american,british}-"$kind.$size"; do
        if [ -f "$list" ]; then
            tr '[:upper:]' '[:lower:]' <"$list" | sed -n "s/^[a-z][a-z]*\$/& $label/p"
        fi
    done
}

{
    for size in 10 20 35 40 50 55 60 70; do
        entries "$size" "$size" words
        # Names count as real words, but are never what a misspelling is corrected to.
        entries "$size" 70 upper
        entries "$size" 70 proper-names
    done
} | sort | sort --stable --unique --key=1,1 >lexicons/words.txt
cp /usr/share/doc/scowl/copyright lexicons/words-LICENSE.txt
