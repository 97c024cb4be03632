import Foundation

/// What a click on the widget asks of the host app. It travels as a URL, which any program can open.
struct Click: Equatable {
    static let scheme = "burgee-widget"
    static let refresh = Click()

    private(set) var sessionID: String?

    private init() {}

    init?(jumpingTo id: String) {
        let plain = id.utf8.allSatisfy(Self.idBytes.contains)
        guard plain, (1...128).contains(id.utf8.count), !id.hasPrefix("-"), !id.hasPrefix(".") else {
            return nil
        }
        sessionID = id
    }

    init?(url: URL) {
        let text = url.absoluteString
        if url == Self.refresh.url {
            self.init()
        } else if text.hasPrefix(Self.jumpPrefix) {
            self.init(jumpingTo: String(text.dropFirst(Self.jumpPrefix.count)))
        } else {
            return nil
        }
    }

    var url: URL {
        // Every character of a checked id is valid in a URL.
        URL(string: sessionID.map { Self.jumpPrefix + $0 } ?? "\(Self.scheme)://refresh")!
    }

    /// Runs `burgee jump` and waits for it. Returns what to tell the user if it failed.
    func jump(places: Places) -> String? {
        guard let sessionID else { return nil }
        let process = Process()
        let errors = Pipe()
        do {
            let path = try String(contentsOf: places.binPath, encoding: .utf8)
            process.executableURL = URL(fileURLWithPath: path.trimmingCharacters(in: .newlines))
            process.arguments = ["jump", sessionID]
            process.standardInput = FileHandle.nullDevice
            process.standardOutput = FileHandle.nullDevice
            process.standardError = errors
            try process.run()
        } catch {
            return "Cannot find burgee. Run burgee install."
        }
        let said = String(decoding: errors.fileHandleForReading.readDataToEndOfFile(), as: UTF8.self)
        process.waitUntilExit()
        if process.terminationStatus == 0 { return nil }
        let message = said.trimmingCharacters(in: .whitespacesAndNewlines)
        return message.isEmpty ? "burgee jump ended with status \(process.terminationStatus)." : message
    }

    private static let jumpPrefix = "\(scheme)://jump/"
    private static let idBytes = Set("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-".utf8)
}
