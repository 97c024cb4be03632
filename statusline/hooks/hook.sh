#!/bin/sh
# Hands one event to burgee. Like `burgee hook`, it prints nothing and exits 0 whatever happens.
exec 2>/dev/null

# Hooks that `burgee install` wrote deliver the same events already.
if ! grep -qE "[\"/]burgee['\\\"]* hook claude\"" "${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json"; then
    IFS= read -r installed <"${BURGEE_HOME:-$HOME/.local/state/burgee}/bin-path"
    for burgee in "$installed" "$(command -v burgee)" "$HOME/.cargo/bin/burgee" "$HOME/.local/bin/burgee"; do
        [ -f "$burgee" ] && [ -x "$burgee" ] && exec "$burgee" hook claude
    done
fi

# Claude Code reports a hook that does not take its input.
head -n 1 >/dev/null
exit 0
