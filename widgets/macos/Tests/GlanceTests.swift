import XCTest

@testable import BurgeeModel

final class GlanceTests: XCTestCase {
    private func glance(_ feed: Feed, _ size: WidgetSize) -> Glance {
        Glance(feed, size: size, at: feed.generatedAt)
    }

    func testAPermissionPromptIsTheHeadline() throws {
        let feed = try Feeds.feed("permission")
        let small = glance(feed, .small)
        let row = try XCTUnwrap(small.rows.first)
        XCTAssertEqual(small.headline, "1 needs you")
        XCTAssertEqual(
            [row.name, row.label, row.detail], ["Fix the login test", "Permission", "api · $ cargo test"])
        XCTAssertEqual(small.tint, feed.colors?["permission"])
        XCTAssertEqual(small.click.ref, "claude/\(feed.sessions[0].id)")
        XCTAssertEqual(glance(feed, .medium).click, .refresh)
    }

    func testAResultSaysHowItEndedAndAQuestionWhatItOffers() throws {
        let details = glance(try Feeds.feed("typical"), .large).rows.map(\.detail)
        XCTAssertEqual(details[1], "docs · Keep the Windows section? · Keep it / Drop it")
        XCTAssertEqual(details[4], "site · Two snapshots differ; shall I update them?")
    }

    func testAFailureIsNamedOnce() throws {
        let rows = glance(try Feeds.feed("crowded"), .large).rows
        let row = try XCTUnwrap(rows.first { $0.label == "Rate limit" })
        XCTAssertFalse(row.detail.lowercased().contains("rate limit"), row.detail)
    }

    func testAPrivateFeedNamesTheProject() throws {
        let row = try XCTUnwrap(glance(try Feeds.feed("private"), .large).rows.first)
        XCTAssertEqual([row.name, row.label, row.detail], ["api", "Permission", ""])
    }

    func testEverySessionIsShownInOrderOrCounted() throws {
        for name in try Feeds.names() {
            let feed = try Feeds.feed(name)
            for size in WidgetSize.allCases {
                let shown = glance(feed, size)
                XCTAssertEqual(shown.rows.count + shown.more, feed.counts.total, name)
                XCTAssertEqual(
                    shown.rows.map(\.click.ref), feed.sessions.prefix(shown.rows.count).map(\.target), name)
                XCTAssertEqual(
                    shown.headline.hasSuffix(" you"), feed.sessions.contains(where: \.needsYou), name)
            }
        }
    }

    func testRowsMakeRoomForMetersAndProblems() throws {
        var feed = try Feeds.feed("crowded")
        (feed.usage, feed.problems, feed.today) = ([], [], nil)
        XCTAssertEqual(WidgetSize.allCases.map { glance(feed, $0).rows.count }, [1, 3, 7])
        let windows = [10, 90, 30, 5, 60].map { Feed.Window(name: "w\($0)", percent: Double($0)) }
        feed.usage = [Feed.Usage(agent: "claude", account: "default", windows: windows)]
        XCTAssertEqual(glance(feed, .large).meters.map(\.name), ["w10", "w90", "w30", "w60"])
        XCTAssertEqual(glance(feed, .large).rows.count, 6)
        feed.problems = [Feed.Problem(source: "config", message: "line 3")]
        XCTAssertEqual(glance(feed, .large).problem, "config: line 3")
        XCTAssertEqual(glance(feed, .large).rows.count, 5)
    }

    func testTheHeadlineIsTheMostUrgentCount() throws {
        var feed = try Feeds.feed("empty")
        let cases: [(Feed.Counts, [String])] = [
            (.init(), ["No sessions"]),
            (.init(idle: 2, total: 2), ["All quiet", "2 idle"]),
            (.init(done: 1, idle: 2, total: 3), ["1 done", "2 idle"]),
            (.init(needsYou: 2, working: 3, done: 1, total: 6), ["2 need you", "3 working", "1 done"]),
        ]
        for (counts, lines) in cases {
            feed.counts = counts
            XCTAssertEqual([glance(feed, .small).headline] + glance(feed, .small).tally, lines)
        }
    }

    func testTheTimelineDropsALimitWhenItResetsAndEndsOutOfDate() throws {
        var feed = try Feeds.feed("typical")
        let now = feed.generatedAt
        feed.usage = [
            Feed.Usage(
                agent: "claude", account: "work",
                windows: [.init(name: "5h", percent: 97.6, resetsAt: now + 60)]),
            Feed.Usage(
                agent: "codex", account: "default",
                windows: [.init(name: "7d", percent: 4), .init(name: "5h")]),
        ]
        let moments = Moment.timeline(for: .feed(feed), at: now)
        XCTAssertEqual(moments.map(\.date), [now, now + 60, now + Moment.outdatedAfter])
        let meters = moments.prefix(2).map {
            Glance(feed, size: .large, at: $0.date).meters.map { "\($0.name) \($0.percent)" }
        }
        XCTAssertEqual(meters, [["work 5h 98", "Codex 7d 4"], ["Codex 7d 4"]])
        XCTAssertEqual(moments.last?.reading.notice, .outdated(since: now))
    }

    func testSampleSessionsStayInTheGallery() throws {
        let (places, now) = (try throwawayHome(), Date())
        XCTAssertEqual(
            Moment.snapshot(inGallery: true, places: places, at: now).reading.feed?.sessions.count, 3)
        XCTAssertEqual(Moment.snapshot(inGallery: false, places: places, at: now).reading.notice, .missing)
        XCTAssertEqual(Moment.timeline(for: .notice(.refused), at: now).map(\.reading.notice), [.refused])
        XCTAssertNil(Moment.placeholder(at: now).reading.feed)
    }
}
