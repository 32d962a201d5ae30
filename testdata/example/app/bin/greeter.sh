#!/bin/sh
cd "$(dirname "$0")/.." || exit
echo "$(cat lang/*/greeting.txt), $(cat config/name.txt)."
