#!/bin/sh
# <xbar.title>burgee</xbar.title>
# <xbar.desc>Shows which of your coding agents needs you.</xbar.desc>
# <swiftbar.runInBash>false</swiftbar.runInBash>
# <swiftbar.hideAbout>true</swiftbar.hideAbout>
# <swiftbar.hideRunInTerminal>true</swiftbar.hideRunInTerminal>
# <swiftbar.hideLastUpdated>true</swiftbar.hideLastUpdated>
# <swiftbar.hideDisablePlugin>true</swiftbar.hideDisablePlugin>
#
# Written by `burgee install`. To change the menu, run `burgee template eject swiftbar`.

burgee=@BURGEE@

# SwiftBar hides a plugin that prints nothing, and shows an error icon for one that fails.
if menu=$("$burgee" render swiftbar 2>/dev/null) && [ -n "$menu" ]; then
  printf '%s\n' "$menu"
else
  printf '%s\n' '⚐ !' '---' 'burgee did not run. Run burgee install, then burgee doctor.'
fi
