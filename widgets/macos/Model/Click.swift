import Foundation

/// What a click on the widget asks of the host app. It travels as a URL, which any program can open.
struct Click: Equatable {
    static let scheme = "burgee-widget"
    static let refresh = Click()

    private(set) var ref: String?

    private init() {}

    init?(jumpingTo ref: String) {
        guard let first = ref.utf8.first, Self.firstBytes.contains(first) else { return nil }
        guard ref.utf8.count <= 512, ref.utf8.allSatisfy(Self.refBytes.contains) else { return nil }
        self.ref = ref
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
        // Every character of a checked ref is valid in a URL.
        URL(string: ref.map { Self.jumpPrefix + $0 } ?? "\(Self.scheme)://refresh")!
    }

    /// Runs `burgee jump` and waits for it. Returns what to tell the user, if anything.
    func jump(places: Places) -> Remark? {
        guard let ref else { return nil }
        let process = Process()
        let (output, errors) = (Pipe(), Pipe())
        do {
            let path = try String(contentsOf: places.binPath, encoding: .utf8)
            process.executableURL = URL(fileURLWithPath: path.trimmingCharacters(in: .newlines))
            process.arguments = ["jump", ref]
            process.standardInput = FileHandle.nullDevice
            process.standardOutput = output
            process.standardError = errors
            try process.run()
        } catch {
            return .failure("Cannot find burgee. Run burgee install.")
        }
        // It prints a line or two, so neither pipe fills while the other is read.
        let (said, complaint) = (Self.text(of: output), Self.text(of: errors))
        process.waitUntilExit()
        let status = process.terminationStatus
        if status == 0 { return said.isEmpty ? nil : .news(said) }
        return .failure(complaint.isEmpty ? "burgee jump ended with status \(status)." : complaint)
    }

    enum Remark: Equatable {
        case news(String)
        case failure(String)
    }

    private static func text(of pipe: Pipe) -> String {
        String(decoding: pipe.fileHandleForReading.readDataToEndOfFile(), as: UTF8.self)
            .trimmingCharacters(in: .whitespacesAndNewlines)
    }

    private static let jumpPrefix = "\(scheme)://jump/"
    private static let firstBytes = Set(
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_".utf8)
    private static let refBytes = firstBytes.union(".-/@:".utf8)
}
