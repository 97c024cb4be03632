import Foundation

enum WidgetSize: CaseIterable {
    case small, medium, large
}

/// Everything that one size of widget draws for a feed.
struct Glance {
    var headline: String
    var tally: [String]
    var tint: Tint
    var rows: [Row]
    var more: Int
    var meters: [Meter]
    var problem: String?
    var today: String?
    /// Where a click outside any row goes. The small widget has room for one target only.
    var click: Click

    struct Row {
        var glyph: String
        var tint: Tint
        var name: String
        var label: String
        var detail: String
        var since: Date?
        var needsYou: Bool
        var click: Click
    }

    struct Meter {
        var name: String
        var percent: Int
        var tint: Tint
    }

    init(_ feed: Feed, size: WidgetSize, at now: Date) {
        (headline, tally) = Self.summary(feed.counts)
        let lost = feed.outOfReach
        if !lost.isEmpty {
            tally.append("\(lost.count == 1 ? lost[0] : "\(lost.count) machines") out of reach")
        }
        tint = feed.tint(feed.sessions.first?.state)
        meters = size == .large ? Self.meters(feed, at: now) : []
        problem = feed.problems?.first.map { "\($0.source): \($0.message)" }
        let isToday = Calendar.current.isDate(feed.generatedAt, inSameDayAs: now)
        today = size == .large && isToday ? feed.today.map(Self.inOneLine) : nil

        let captions = [problem, today].compactMap { $0 }.count
        let room: Int
        switch size {
        case .small: room = 1
        case .medium: room = 3
        // Two meters, or a caption, take about half a row's height.
        case .large: room = 7 - (meters.count + 2 * captions + 3) / 4
        }
        let worthShowing = feed.sessions.filter { size != .small || $0.state != "idle" }
        rows = worthShowing.prefix(room).map { Row($0, in: feed) }
        more = feed.sessions.count - rows.count + feed.more
        click = size == .small ? rows.first?.click ?? .refresh : .refresh
    }

    private static func inOneLine(_ today: Feed.Today) -> String {
        func time(_ seconds: Int) -> String {
            seconds < 3600 ? "\(seconds / 60)m" : "\(seconds / 3600)h \(seconds / 60 % 60)m"
        }
        let parts: [String?] = [
            "Today: \(today.turns) \(today.turns == 1 ? "turn" : "turns")",
            "\(time(today.working)) working",
            today.waiting < 60 ? nil : "\(time(today.waiting)) waiting",
            today.costUsd.map { String(format: "$%.2f", $0) },
        ]
        return parts.compactMap { $0 }.joined(separator: " · ")
    }

    private static func summary(_ counts: Feed.Counts) -> (String, [String]) {
        let parts = [
            (counts.needsYou, counts.needsYou == 1 ? "needs you" : "need you"),
            (counts.died ?? 0, "died"),
            (counts.working, "working"), (counts.done, "done"), (counts.idle, "idle"),
        ].filter { $0.0 > 0 }.map { "\($0.0) \($0.1)" }
        if counts.total == 0 && parts.isEmpty { return ("No sessions", []) }
        guard counts.needsYou + counts.working + counts.done + (counts.died ?? 0) > 0 else {
            return ("All quiet", parts)
        }
        return (parts[0], Array(parts.dropFirst()))
    }

    /// The four fullest windows, in the feed's order. One that has reset since is unknown, so it is left out.
    private static func meters(_ feed: Feed, at now: Date) -> [Meter] {
        let accounts = feed.usage ?? []
        var meters: [Meter] = []
        for usage in accounts {
            let owner = usage.account.flatMap { $0 == "default" ? nil : $0 } ?? plain(usage.agent)
            for window in usage.windows where now < window.resetsAt ?? .distantFuture {
                guard let percent = window.percent else { continue }
                meters.append(
                    Meter(
                        name: accounts.count > 1 ? "\(owner) \(window.name)" : window.name,
                        percent: Int(min(max(percent, 0), 999).rounded()), tint: feed.tint(window.level)))
            }
        }
        let fullest = meters.indices.sorted { meters[$0].percent > meters[$1].percent }.prefix(4)
        return fullest.sorted().map { meters[$0] }
    }
}

extension Glance.Row {
    /// The agent's current activity is left out: it would be wrong long before the next reload.
    fileprivate init(_ session: Feed.Session, in feed: Feed) {
        glyph = feed.glyphs?[session.state] ?? "•"
        tint = feed.tint(session.state)
        let place = session.label ?? session.project
        name = session.title ?? place ?? plain(session.agent)
        label = plain(session.state == "error" ? session.error ?? "failed" : session.error ?? session.state)
        since = session.since
        needsYou = session.needsYou
        click = Click(jumpingTo: session.target) ?? .refresh

        let project = session.title == nil ? nil : place
        let steps = session.plan.flatMap { $0.total > 0 ? "\($0.done)/\($0.total)" : nil }
        let ask = session.needsYou && session.waitingFor.map(plain) != label ? session.waitingFor : nil
        let said = session.state == "done" ? session.replyEnd : ask
        let options = session.options.flatMap { $0.isEmpty ? nil : $0.joined(separator: " / ") }
        let branch = place == session.project ? session.branch : nil
        let facts: [String?] = said == nil ? [project, steps, branch] : [project, said, options]
        detail = facts.compactMap { $0 }.joined(separator: " · ")
    }
}

/// "rate_limit" as "Rate limit".
private func plain(_ word: String) -> String {
    word.prefix(1).uppercased() + word.dropFirst().replacingOccurrences(of: "_", with: " ")
}
