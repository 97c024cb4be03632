#!/bin/sh
# The TPM plugin. A tmux server may lack your shell's PATH, so the usual folders are tried too.
PATH=$PATH:$HOME/.cargo/bin:$HOME/.local/bin:/opt/homebrew/bin:/usr/local/bin
burgee=$(tmux show-options -gqv @burgee-path)
if command -v "${burgee:=burgee}" >/dev/null; then
    exec "$burgee" tmux setup
fi
tmux display-message 'burgee is not installed; install it, or set @burgee-path to where it is'
