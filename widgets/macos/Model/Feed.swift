import Foundation

/// The parts of feed.schema.json that the widget uses.
/// States and levels are strings, since one unknown enum case would fail the whole feed.
struct Feed: Decodable {
    var generatedAt: Date
    var staleAt: Date?
    var `private`: Bool?
    var counts: Counts
    var sessions: [Session]
    var more: Int
    var usage: [Usage]?
    var today: Today?
    var machines: [Machine]?
    var problems: [Problem]?
    var colors: [String: Tint]?
    var glyphs: [String: String]?

    struct Counts: Decodable, Equatable {
        var needsYou = 0
        var working = 0
        var done = 0
        var idle = 0
        var total = 0
        var died: Int?
    }

    struct Today: Decodable {
        var turns: Int
        var working: Int
        var waiting: Int
        var costUsd: Double?
    }

    struct Session: Decodable {
        var id: String
        var ref: String?
        var agent: String
        var state: String
        var since: Date?
        var title: String?
        var project: String?
        var branch: String?
        var waitingFor: String?
        var error: String?
        var plan: Plan?
        var label: String?
        var replyEnd: String?
        var options: [String]?

        /// What `burgee jump` takes. A feed from an older ejected template has no `ref`.
        var target: String { ref ?? id }
        var needsYou: Bool { ["permission", "question", "error"].contains(state) }
    }

    struct Plan: Decodable {
        var done: Int
        var total: Int
    }

    struct Usage: Decodable {
        var agent: String
        var account: String?
        var windows: [Window]
    }

    struct Window: Decodable {
        var name: String
        var percent: Double?
        var resetsAt: Date?
        var level: String?
    }

    struct Machine: Decodable {
        var name: String
        var error: String?
    }

    /// The machines whose sessions are not counted.
    var outOfReach: [String] { (machines ?? []).filter { $0.error != nil }.map(\.name) }

    struct Problem: Decodable {
        var source: String
        var message: String
    }

    func isStale(at now: Date) -> Bool { now >= staleAt ?? .distantFuture }

    func tint(_ key: String?) -> Tint { key.flatMap { colors?[$0] } ?? .neutral }
}

/// One of the theme's colours, as `#rrggbb` for each appearance.
struct Tint: Decodable, Equatable {
    var light: String
    var dark: String

    static let neutral = Tint(light: "#6b7280", dark: "#9ca3af")

    func components(inDark: Bool) -> (red: Double, green: Double, blue: Double) {
        let hex = inDark ? dark : light
        guard hex.count == 7, let rgb = UInt32(hex.dropFirst(), radix: 16) else {
            return Tint.neutral.components(inDark: inDark)
        }
        return (Double(rgb >> 16) / 255, Double((rgb >> 8) & 255) / 255, Double(rgb & 255) / 255)
    }
}
