#!/bin/sh
# Adds this folder's DAG Studio to your application menu, and makes it open .dagstudio files.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
share=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$share/applications" "$share/mime/packages" "$share/icons/hicolor/scalable/apps"
{
    grep -v '^Exec=' "$here/dagstudio.desktop"
    printf 'Exec="%s/dagstudio" %%f\n' "$here"
} > "$share/applications/dagstudio.desktop"
cp "$here/dagstudio-mime.xml" "$share/mime/packages/dagstudio.xml"
cp "$here/dagstudio.svg" "$share/icons/hicolor/scalable/apps/"
if command -v update-mime-database > /dev/null; then update-mime-database "$share/mime"; fi
if command -v update-desktop-database > /dev/null; then update-desktop-database "$share/applications"; fi
echo "DAG Studio is in your application menu."
