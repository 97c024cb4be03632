#!/bin/bash
# Builds Burgee.app, which holds the WidgetKit widget, and installs it in ~/Applications.
set -euo pipefail

usage() {
    cat <<'TEXT'
usage: install.sh [--team TEAM_ID | --uninstall]

Builds the burgee widget and installs it in ~/Applications, signed ad hoc.
  --team TEAM_ID   sign with an Apple team instead; a free personal team will do
  --uninstall      remove the app and its widget
TEXT
}

fail() {
    echo "install.sh: $1" >&2
    exit 1
}

app="$HOME/Applications/Burgee.app"
built="build/Build/Products/Release/Burgee.app"
extension="Contents/PlugIns/BurgeeExtension.appex"

# An old extension process would go on drawing the widget after an upgrade.
remove_installed() {
    local pid program
    ps -x -ww -o pid= -o comm= | while read -r pid program; do
        if [[ $program == "$app"/* ]]; then kill "$pid" || true; fi
    done
    if [[ -d $app ]]; then
        pluginkit -r "$app/$extension" || true
        rm -rf "$app"
    fi
}

# macOS keeps a widget's old description until the version rises.
settings=("CURRENT_PROJECT_VERSION=$(date +%s)")
case "$#:${1-}" in
0: | 1:--uninstall) ;;
2:--team)
    [[ $2 =~ ^[A-Z0-9]{10}$ ]] || fail "'$2' is not a team id, which is ten capitals and digits; widgets/macos/README.md shows how to find yours"
    # A bundle id belongs to the first team that registers it.
    settings+=(-allowProvisioningUpdates CODE_SIGN_STYLE=Automatic "CODE_SIGN_IDENTITY=Apple Development"
        "DEVELOPMENT_TEAM=$2" "BURGEE_BUNDLE_ID=dev.burgee.app.$2")
    ;;
1:-h | 1:--help)
    usage
    exit
    ;;
*)
    usage >&2
    exit 2
    ;;
esac

[[ $(uname -s) == Darwin ]] || fail "the WidgetKit widget needs macOS 14 or later"
if [[ ${1-} == --uninstall ]]; then
    remove_installed
    echo "Removed $app."
    exit
fi
version=$(sw_vers -productVersion)
((${version%%.*} >= 14)) || fail "the widget needs macOS 14 or later and this is $version; the Übersicht widget works here"
xcodebuild -version >/dev/null 2>&1 ||
    fail "Xcode is missing or not selected; install it, open it once, then run: sudo xcode-select -s /Applications/Xcode.app"
command -v xcodegen >/dev/null || fail "XcodeGen is missing; run: brew install xcodegen"

cd "$(dirname "$0")"
xcodegen generate --quiet
xcodebuild -quiet -project Burgee.xcodeproj -scheme Burgee -configuration Release -derivedDataPath build \
    "${settings[@]}" build
entitlements=$(codesign -d --entitlements - "$built/$extension" 2>&1 || true)
[[ $entitlements == *"/.local/state/burgee/widget/"* ]] ||
    fail "the built widget is not entitled to read the feed, so nothing was installed; try --team"

remove_installed
mkdir -p "$(dirname "$app")"
ditto "$built" "$app"
# With two copies about, macOS may pick either.
pluginkit -r "$PWD/$built/$extension" || true
rm -rf "$built" "$(dirname "$built")/BurgeeExtension.appex"
pluginkit -a "$app/$extension"
open "$app" --args --open-at-login

echo "Installed $app. Right-click the desktop, choose Edit Widgets, and search for Burgee."
[[ ${1-} == --team ]] || echo "If it is not listed, run this again with --team; see widgets/macos/README.md."
