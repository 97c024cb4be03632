import Foundation

/// Decides when the host app reloads the widget. WidgetKit grants about 40 to 70 reloads a day, so they
/// are drawn from an allowance that refills slowly, and most of it is kept for who needs the user.
struct ReloadPlanner {
    static let allowance = 25.0
    static let refill: TimeInterval = 32 * 60
    /// Routine changes leave this many reloads for urgent ones.
    static let reserve = 15.0
    static let routineGap: TimeInterval = 15 * 60
    /// A prompt that is answered at once is not worth two reloads. Below `low`, it has to last longer.
    static let settle: TimeInterval = 5
    static let patientSettle: TimeInterval = 60
    static let low = 8.0
    static let heartbeat: TimeInterval = 2 * 3600

    /// Nil when there is no telling what the widget shows.
    private var shown: Gist?
    private var lastReload: Date
    private var fullAt: Date
    private var urgentSince: Date?

    init(showing reading: Reading, at now: Date) {
        shown = Gist(reading)
        lastReload = now
        fullAt = now
    }

    /// Call this when the feed changes and at `next`, and reload the widget if it says so.
    mutating func decide(_ reading: Reading, at now: Date) -> (reload: Bool, next: Date) {
        if now < lastReload {
            // The clock was set back.
            fullAt -= lastReload.timeIntervalSince(now)
            lastReload = now
            urgentSince = nil
        }
        let gist = Gist(reading)
        // The extension reads the file a moment after a reload, and by itself after a long sleep.
        let raced = now < lastReload + Self.settle && gist.urgent != shown?.urgent
        if raced || now >= lastReload + Self.heartbeat { shown = nil }
        urgentSince = gist.urgent == shown?.urgent ? nil : urgentSince ?? now

        var next = due(gist, at: now)
        let reload = next <= now
        if reload {
            fullAt = max(fullAt, now) + Self.refill
            reloaded(reading, at: now)
            next = now + Self.heartbeat
        }
        return (reload, min(next, reading.feed?.staleAt ?? .distantFuture))
    }

    /// Notes a reload without charging for it: one that follows a click is free, as the app is then in front.
    mutating func reloaded(_ reading: Reading, at now: Date) {
        shown = Gist(reading)
        lastReload = now
        urgentSince = nil
    }

    private func due(_ gist: Gist, at now: Date) -> Date {
        if let urgentSince {
            // On waking, the feed is stale until the watcher has had its turn.
            let patient = gist.isStale || now < whenHolding(Self.low)
            return max(urgentSince + (patient ? Self.patientSettle : Self.settle), whenHolding(1))
        }
        let heartbeat = lastReload + Self.heartbeat
        if gist.routine == shown?.routine { return heartbeat }
        return min(heartbeat, max(lastReload + Self.routineGap, whenHolding(Self.reserve + 1)))
    }

    private func whenHolding(_ reloads: Double) -> Date {
        fullAt - (Self.allowance - reloads) * Self.refill
    }
}

/// The parts of a reading that are worth a reload when they change.
private struct Gist {
    var urgent: Set<String> = []
    var routine: Set<String> = []
    var isStale = false

    init(_ reading: Reading) {
        switch reading {
        case .notice(let notice):
            urgent = [notice.detail]
            isStale = notice.lastHeard != nil
        case .feed(let feed):
            urgent = ["\(feed.counts.needsYou) need you"]
            routine = ["\(feed.counts)"]
            for session in feed.sessions {
                let key = "\(session.agent) \(session.target)"
                if session.needsYou { urgent.insert("\(key) \(session.state)") }
                routine.insert("\(key) \(session.state) \(session.title ?? "") \(session.waitingFor ?? "")")
            }
            // Turning privacy on takes titles off the desktop, and that must not wait.
            if feed.private == true { urgent.insert("private") }
            for usage in feed.usage ?? [] {
                for window in usage.windows {
                    let tenth = ((window.percent ?? 0) / 10).rounded(.down)
                    routine.insert(
                        "\(usage.agent) \(usage.account ?? "") \(window.name) \(window.level ?? "") \(tenth)")
                }
            }
            routine.formUnion((feed.problems ?? []).map(\.source))
            routine.formUnion(feed.outOfReach.map { "\($0) out of reach" })
        }
    }
}
