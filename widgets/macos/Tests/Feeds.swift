import XCTest

@testable import BurgeeModel

/// Feeds that the real binary wrote, through ../../test/write-feeds.js.
enum Feeds {
    static func folder() throws -> URL {
        let path = ProcessInfo.processInfo.environment["BURGEE_FEEDS"]
        return URL(fileURLWithPath: try XCTUnwrap(path, "set BURGEE_FEEDS; see .ci/widgets"))
    }

    static func names() throws -> [String] {
        let files = try FileManager.default.contentsOfDirectory(at: folder(), includingPropertiesForKeys: nil)
        return files.map { $0.deletingPathExtension().lastPathComponent }
    }

    static func data(_ name: String) throws -> Data {
        try Data(contentsOf: folder().appendingPathComponent("\(name).json"))
    }

    static func json(_ name: String) throws -> [String: Any] {
        try XCTUnwrap(JSONSerialization.jsonObject(with: data(name)) as? [String: Any])
    }

    static func feed(_ name: String) throws -> Feed {
        try XCTUnwrap(Reading(data: data(name), at: .distantPast).feed, "\(name) does not decode")
    }
}

extension Reading {
    var notice: Notice? {
        if case .notice(let notice) = self { return notice }
        return nil
    }
}

extension XCTestCase {
    func throwawayHome() throws -> Places {
        let places = Places(
            home: FileManager.default.temporaryDirectory.appendingPathComponent("a b \(UUID())"))
        try FileManager.default.createDirectory(at: places.feedFolder, withIntermediateDirectories: true)
        addTeardownBlock { try FileManager.default.removeItem(at: places.home) }
        return places
    }
}
