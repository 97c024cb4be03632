# XcodeGen makes Burgee.xcodeproj from this. install.sh builds it, and sets the signing and the version.
name: Burgee
options:
  deploymentTarget:
    macOS: "14.0"
settings:
  base:
    SWIFT_VERSION: "5.0"
    MARKETING_VERSION: "1.0"
    CURRENT_PROJECT_VERSION: "1"
    BURGEE_BUNDLE_ID: dev.burgee.app
    CODE_SIGN_STYLE: Manual
    CODE_SIGN_IDENTITY: "-"
    ENABLE_DEBUG_DYLIB: false
targets:
  # Not sandboxed, because it runs burgee.
  Burgee:
    type: application
    platform: macOS
    sources: [App, Model]
    dependencies:
      - target: BurgeeExtension
    settings:
      base:
        PRODUCT_BUNDLE_IDENTIFIER: $(BURGEE_BUNDLE_ID)
        ASSETCATALOG_COMPILER_APPICON_NAME: ""
    info:
      path: build/App-Info.plist
      properties:
        CFBundleShortVersionString: $(MARKETING_VERSION)
        CFBundleVersion: $(CURRENT_PROJECT_VERSION)
        LSMinimumSystemVersion: $(MACOSX_DEPLOYMENT_TARGET)
        LSUIElement: true
        NSPrincipalClass: NSApplication
        NSAppleEventsUsageDescription: Burgee brings the terminal of the session you clicked to the front.
        CFBundleURLTypes:
          - CFBundleURLName: $(BURGEE_BUNDLE_ID)
            CFBundleURLSchemes: [burgee-widget]
  BurgeeExtension:
    type: app-extension
    platform: macOS
    sources: [Widget, Model]
    dependencies:
      - sdk: SwiftUI.framework
      - sdk: WidgetKit.framework
    settings:
      base:
        PRODUCT_BUNDLE_IDENTIFIER: $(BURGEE_BUNDLE_ID).widget
        APPLICATION_EXTENSION_API_ONLY: true
        SKIP_INSTALL: true
    info:
      path: build/Widget-Info.plist
      properties:
        CFBundleDisplayName: Burgee
        CFBundlePackageType: XPC!
        CFBundleShortVersionString: $(MARKETING_VERSION)
        CFBundleVersion: $(CURRENT_PROJECT_VERSION)
        NSExtension:
          NSExtensionPointIdentifier: com.apple.widgetkit-extension
    # An app group would need a provisioning profile, or prompt the user whenever burgee writes to it.
    entitlements:
      path: build/Widget.entitlements
      properties:
        com.apple.security.app-sandbox: true
        com.apple.security.temporary-exception.files.home-relative-path.read-only:
          - /.local/state/burgee/widget/
schemes:
  Burgee:
    build:
      targets:
        Burgee: all
