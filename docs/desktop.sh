#!/bin/bash
# Takes the README's screenshot: made-up sessions in the real Conky and xfce4-panel, under Xvfb, in a throwaway home.
# usage: docs/desktop.sh BURGEE OUT.png
# Needs conky-all, xfce4-panel, xfwm4, xvfb, xauth, xdotool, dbus, hsetroot, imagemagick, adwaita-icon-theme and librsvg2-common.
set -euo pipefail
if [[ ${1-} != --inside ]]; then
    home=$(mktemp -d)
    trap 'rm -rf "$home"' EXIT
    env -i HOME="$home" PATH=/usr/bin:/bin LANG=C.UTF-8 NO_AT_BRIDGE=1 GTK_THEME=Adwaita:dark BURGEE_AUTOSTART=0 \
        xvfb-run -a -s '-screen 0 1180x520x24' dbus-run-session "$(realpath "$0")" --inside "$(realpath "$1")" "$(realpath "$2")"
    exit
fi
burgee=$2 out=$3 project=$(dirname "$0")/..
cd "$HOME"
trap 'kill $(jobs -p)' EXIT
mkdir -p .claude .codex .config/{burgee,xfce4/xfconf/xfce-perchannel-xml}
cp "$project/tests/cli/desktop/xfce4-panel.xml" .config/xfce4/xfconf/xfce-perchannel-xml
printf '[alerts]\nenabled = false\n[answers]\nenabled = true\n' >.config/burgee/config.toml
"$burgee" install --yes >/dev/null
"$burgee" watch &

# usage: hook AGENT PROJECT EVENT FIELDS
hook() {
    mkdir -p "$2"
    echo "{\"session_id\":\"$2\",\"cwd\":\"$HOME/$2\",\"hook_event_name\":\"$3\",$4}" | "$burgee" hook "$1"
}
tests='"tool_name":"Bash","tool_input":{"command":"cargo test --workspace login_flow"}'
question='"tool_name":"AskUserQuestion","tool_input":{"questions":[{"question":"Keep the Windows section?","options":[{"label":"Keep it"},{"label":"Drop it"}]}]}'
hook claude api UserPromptSubmit '"prompt":"Fix the login test"'
hook claude docs UserPromptSubmit '"prompt":"Rewrite the install guide"'
hook codex shop UserPromptSubmit '"prompt":"Add coupon codes to checkout"'
hook claude site UserPromptSubmit '"prompt":"Speed up the image pipeline"'
hook codex shop PreToolUse '"tool_name":"Bash","tool_input":{"command":"npm run build"}'
hook claude site Stop '"last_assistant_message":"Images build in 14 s. Two snapshots differ; shall I update them?"'
hook claude api PreToolUse "$tests"
sleep 2
hook claude api PermissionRequest "$tests" >/dev/null &
sleep 1
hook claude docs PreToolUse "$question"
hook claude docs PermissionRequest "$question" >/dev/null &
limit() { echo "{\"used_percentage\":$1,\"resets_at\":$(($(date +%s) + $2))}"; }
echo "{\"session_id\":\"site\",\"rate_limits\":{\"five_hour\":$(limit 32 7900),\"seven_day\":$(limit 74 300000)}}" |
    "$burgee" statusline >/dev/null

xfwm4 --compositor=on --vblank=off &
convert -size 1180x520 -define gradient:angle=150 gradient:'#1d4670-#5a3560' wallpaper.png
sleep 2
hsetroot -full wallpaper.png
xfce4-panel &
conky -c .config/conky/burgee.conf &
"$burgee" tray &
sleep 15
xdotool mousemove 22 15 click 1 sleep 2 mousemove 120 80 sleep 1 mousemove 130 82 sleep 2
import -window root "$out"
