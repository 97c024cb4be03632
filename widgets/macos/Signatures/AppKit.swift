// The few AppKit and Darwin declarations that the host app uses; see SwiftUI.swift.
@_exported import Foundation

@MainActor public protocol NSApplicationDelegate: AnyObject {
    func applicationDidFinishLaunching(_ notification: Notification)
    func applicationShouldHandleReopen(_ sender: NSApplication, hasVisibleWindows flag: Bool) -> Bool
    func application(_ application: NSApplication, open urls: [URL])
}
@MainActor public class NSApplication {
    public struct ModalResponse {}
    public static let shared = NSApplication()
    public weak var delegate: NSApplicationDelegate?
    public func run() {}
    public func activate() {}
}
@MainActor public class NSAlert {
    public var messageText = ""
    public var informativeText = ""
    public init() {}
    public func runModal() -> NSApplication.ModalResponse { fatalError() }
}

// swift-format-ignore: AlwaysUseLowerCamelCase
public var O_EVTONLY: Int32 { fatalError() }
public protocol DispatchSourceFileSystemObject: DispatchSourceProtocol {}
extension DispatchSource {
    public static func makeFileSystemObjectSource(
        fileDescriptor: Int32, eventMask: FileSystemEvent, queue: DispatchQueue? = nil
    ) -> DispatchSourceFileSystemObject { fatalError() }
}
