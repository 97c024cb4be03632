import XCTest

@testable import BurgeeModel

final class ReadingTests: XCTestCase {
    func testEveryFeedKeepsItsTextAndTimes() throws {
        XCTAssertGreaterThanOrEqual(try Feeds.names().count, 7)
        for name in try Feeds.names() {
            let (feed, json) = (try Feeds.feed(name), try Feeds.json(name))
            let sessions = try XCTUnwrap(json["sessions"] as? [[String: Any]])
            XCTAssertEqual(Int(feed.generatedAt.timeIntervalSince1970), json["generated_at"] as? Int, name)
            XCTAssertEqual(feed.sessions.map(\.title), sessions.map { $0["title"] as? String }, name)
            XCTAssertEqual(
                feed.sessions.map(\.waitingFor), sessions.map { $0["waiting_for"] as? String }, name)
            XCTAssertEqual(feed.sessions.count + feed.more, feed.counts.total, name)
        }
    }

    func testUnknownStatesAndFieldsAreShownPlainly() throws {
        let feed = try Feeds.feed("future")
        let row = try XCTUnwrap(Glance(feed, size: .medium, at: feed.generatedAt).rows.first)
        XCTAssertEqual([row.glyph, row.label], ["•", "Deep review"])
        XCTAssertEqual(row.tint, .neutral)
    }

    func testAFeedGoesStaleOnTheSecond() throws {
        let (data, written) = (try Feeds.data("typical"), try Feeds.feed("typical").generatedAt)
        XCTAssertNotNil(Reading(data: data, at: written + 899).feed)
        XCTAssertEqual(Reading(data: data, at: written + 900).notice, .stale(since: written))
    }

    func testAnEmptyFeedNeverGoesStale() throws {
        XCTAssertNotNil(Reading(data: try Feeds.data("empty"), at: Date() + 1e9).feed)
    }

    func testEachFailureHasItsOwnNotice() throws {
        let places = try throwawayHome()
        let read = { Reading(contentsOf: places.feed, at: .distantPast).notice }
        XCTAssertEqual(read(), .missing)
        for damaged in [Data(), Data("[]".utf8), try Feeds.data("typical").prefix(300)] {
            try damaged.write(to: places.feed)
            XCTAssertEqual(read(), .damaged)
        }
        try Data(#"{"schema":2,"sessions":"changed"}"#.utf8).write(to: places.feed)
        XCTAssertEqual(read(), .tooNew)
        try FileManager.default.removeItem(at: places.feed)
        try FileManager.default.createDirectory(at: places.feed, withIntermediateDirectories: false)
        XCTAssertEqual(read(), .refused)
    }

    func testColoursFollowTheAppearance() {
        let tint = Tint(light: "#FF3300", dark: "amber")
        XCTAssert(tint.components(inDark: false) == (1, 0.2, 0))
        XCTAssert(tint.components(inDark: true) == Tint.neutral.components(inDark: true))
    }
}
