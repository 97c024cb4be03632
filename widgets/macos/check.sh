#!/bin/bash
# Lints the Swift, type-checks the app and the extension against Signatures/, and tests the model, on Linux.
# usage: check.sh FEEDS_DIR SCRATCH_DIR
set -euo pipefail
export BURGEE_FEEDS=$1
scratch=$2
cd "$(dirname "$0")"

swift format lint --strict --recursive Package.swift App Model Signatures Tests Widget

swiftc=(swiftc -swift-version 5 -warnings-as-errors -parse-as-library -I "$scratch")
for module in SwiftUI WidgetKit AppKit ServiceManagement; do
    "${swiftc[@]}" -emit-module -module-name "$module" -o "$scratch/$module.swiftmodule" "Signatures/$module.swift"
done
for target in App Widget; do
    "${swiftc[@]}" -typecheck -module-name "Burgee$target" "$target"/*.swift Model/*.swift
done

swift test --scratch-path "$scratch/build" -Xswiftc -warnings-as-errors
