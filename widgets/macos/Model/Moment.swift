import Foundation

/// What the widget shows from `date` on.
struct Moment {
    var date: Date
    var readAt: Date
    var reading: Reading

    /// When WidgetKit is asked to read the feed again by itself. A running host app gets there first.
    static let fallbackReload = ReloadPlanner.heartbeat + 10 * 60
    static let outdatedAfter = fallbackReload + 20 * 60

    /// There is no moment at `stale_at`: the feed is rewritten far more often than it can be read, so that
    /// time passes for a healthy watcher too. The host app reloads when the file itself has gone stale.
    static func timeline(for reading: Reading, at now: Date) -> [Moment] {
        guard let feed = reading.feed else { return [Moment(date: now, readAt: now, reading: reading)] }
        let end = now + outdatedAfter
        let resets = (feed.usage ?? []).flatMap(\.windows).compactMap(\.resetsAt).filter {
            now < $0 && $0 < end
        }
        return Set(resets + [now]).sorted().map { Moment(date: $0, readAt: now, reading: reading) }
            + [Moment(date: end, readAt: now, reading: .notice(.outdated(since: now)))]
    }

    /// Made-up sessions are for the widget gallery alone, where they cannot hide a failure to read.
    static func snapshot(inGallery: Bool, places: Places, at now: Date) -> Moment {
        let reading = inGallery ? .feed(sample(at: now)) : Reading(contentsOf: places.feed, at: now)
        return Moment(date: now, readAt: now, reading: reading)
    }

    static func placeholder(at now: Date) -> Moment {
        Moment(date: now, readAt: now, reading: .notice(Notice(title: "burgee", detail: "Reading the feed.")))
    }

    private static func sample(at now: Date) -> Feed {
        Feed(
            generatedAt: now,
            counts: Feed.Counts(needsYou: 1, working: 1, done: 1, total: 3),
            sessions: [
                Feed.Session(
                    id: "sample-1", agent: "claude", state: "permission", since: now - 12,
                    title: "Fix the login test", project: "api", waitingFor: "$ cargo test"),
                Feed.Session(
                    id: "sample-2", agent: "codex", state: "working", since: now - 245,
                    title: "Add dark mode", project: "web", plan: Feed.Plan(done: 2, total: 5)),
                Feed.Session(
                    id: "sample-3", agent: "claude", state: "done", since: now - 610,
                    title: "Write the release notes", project: "docs"),
            ],
            more: 0,
            colors: [
                "permission": Tint(light: "#b45309", dark: "#fbbf24"),
                "working": Tint(light: "#2563eb", dark: "#60a5fa"),
                "done": Tint(light: "#047857", dark: "#6ee7b7"),
            ],
            glyphs: ["permission": "◆", "working": "●", "done": "✓"])
    }
}
