import XCTest

@testable import BurgeeModel

final class ReloadPlannerTests: XCTestCase {
    private let start = Date(timeIntervalSince1970: 1_800_000_000)

    private func fleet(_ states: String..., staleAt: Int? = nil) -> Feed {
        Feed(
            generatedAt: start, staleAt: staleAt.map { start + Double($0) }, counts: Feed.Counts(),
            sessions: states.enumerated().map { Feed.Session(id: "s\($0)", agent: "claude", state: $1) },
            more: 0)
    }

    /// Plays the host app: the first feed is on show, and it looks at each later write and whenever the planner
    /// asks. Returns the seconds at which the widget reloads.
    private func reloads(_ writes: [(Int, Feed)], until end: Int) -> [Int] {
        var (feed, rest) = (writes[0].1, writes.dropFirst())
        var planner = ReloadPlanner(showing: .feed(feed), at: start)
        var (second, times) = (0, [Int]())
        while second <= end {
            while let write = rest.first, write.0 <= second { feed = rest.removeFirst().1 }
            let now = start + Double(second)
            let reading: Reading = feed.isStale(at: now) ? .notice(.stale(since: start)) : .feed(feed)
            let (reload, next) = planner.decide(reading, at: now)
            if reload { times.append(second) }
            XCTAssertGreaterThan(next, now)
            second = max(second + 1, min(Int(next.timeIntervalSince(start)), rest.first?.0 ?? .max))
        }
        return times
    }

    func testAPromptAndItsAnswerEachReloadOnceSettled() {
        let writes = [(0, fleet("working")), (60, fleet("permission")), (100, fleet("working"))]
        XCTAssertEqual(reloads(writes, until: 3600), [65, 105])
    }

    func testAPromptAnsweredAtOnceCostsNothing() {
        let writes = [(0, fleet("working")), (60, fleet("permission")), (63, fleet("working"))]
        XCTAssertEqual(reloads(writes, until: 3600), [])
    }

    func testAnotherSessionTakingOverIsUrgent() {
        let writes = [(0, fleet("permission", "working")), (60, fleet("working", "permission"))]
        XCTAssertEqual(reloads(writes, until: 3600), [65])
    }

    func testRoutineChangesWaitTheirTurn() {
        let writes = [(0, fleet("working")), (60, fleet("done")), (1000, fleet("idle"))]
        XCTAssertEqual(reloads(writes, until: 3600), [900, 1800])
    }

    func testTurningPrivacyOnIsUrgent() throws {
        var (open, closed) = (try Feeds.feed("permission"), try Feeds.feed("private"))
        (open.staleAt, closed.staleAt) = (nil, nil)
        XCTAssertEqual(reloads([(0, open), (60, closed)], until: 3600), [65])
    }

    func testAQuietFleetCostsOnlyTheHeartbeat() {
        let writes = stride(from: 0, to: 15000, by: 300).map { ($0, fleet("idle", staleAt: $0 + 900)) }
        XCTAssertEqual(reloads(writes, until: 15000), [7205, 14410])
        XCTAssertGreaterThan(Moment.fallbackReload, 7205)
    }

    func testAStoppedWatcherIsShownWithoutAnyWrite() {
        let writes = [(0, fleet("working", staleAt: 900)), (2000, fleet("working", staleAt: 2900))]
        XCTAssertEqual(reloads(writes, until: 2500), [960, 2005])
    }

    func testAChangeThatRacesAReloadIsNotLeftOnShow() {
        let writes = [(0, fleet("working")), (1, fleet("permission")), (3, fleet("working"))]
        XCTAssertEqual(reloads(writes, until: 3600), [6])
    }

    func testRoutineChurnLeavesRoomForABurstOfPrompts() {
        let states = ["working", "done", "idle", "compacting", "unknown", "other", "another"]
        let churn = (0..<600).map { ($0 * 60, fleet(states[$0 % 7])) }
        let burst = (0..<6).map { (36010 + $0 * 20, fleet($0 % 2 == 0 ? "permission" : "working")) }
        XCTAssertEqual(Array(reloads(churn + burst, until: 36200).suffix(6)), burst.map { $0.0 + 5 })
    }

    func testNoDayTakesMoreThanSeventyReloads() {
        var seed: UInt64 = 1
        func random(below limit: Int) -> Int {
            seed = seed &* 6_364_136_223_846_793_005 &+ 1_442_695_040_888_963_407
            return Int(seed >> 33) % limit
        }
        let states = ["permission", "question", "working", "working", "done"]
        for longestGap in [30, 300, 1500] {
            var writes = [(0, fleet("idle", "idle"))]
            while let last = writes.last, last.0 < 2 * 86400 {
                writes.append(
                    (
                        last.0 + 1 + random(below: longestGap),
                        fleet(states[random(below: 5)], states[random(below: 5)])
                    ))
            }
            let times = reloads(writes, until: 2 * 86400)
            let busiest = times.map { from in times.filter { (from..<from + 86400).contains($0) }.count }
                .max()
            XCTAssert(
                (45...70).contains(busiest ?? 0), "\(busiest ?? 0) reloads with gaps up to \(longestGap) s")
        }
    }

    func testAClockSetBackDoesNotFreezeTheWidget() {
        var planner = ReloadPlanner(showing: .feed(fleet("working")), at: start)
        let earlier = start - 86400
        XCTAssertEqual(planner.decide(.feed(fleet("permission")), at: earlier).next, earlier + 5)
    }
}
