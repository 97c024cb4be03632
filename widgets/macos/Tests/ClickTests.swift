import XCTest

@testable import BurgeeModel

final class ClickTests: XCTestCase {
    func testAClickSurvivesItsURL() throws {
        for id in ["00eaa0d3-1", "_a.B", String(repeating: "a", count: 128)] {
            XCTAssertEqual(Click(url: try XCTUnwrap(Click(jumpingTo: id)).url)?.sessionID, id)
        }
        XCTAssertEqual(Click(url: Click.refresh.url), .refresh)
    }

    func testOtherURLsAreRefused() throws {
        let ids = [
            "", "--help", ".x", "a/b", "a%20b", "a;b", "a?b", "a#b", "%C3%A9",
            String(repeating: "a", count: 129),
        ]
        for text in ids.map({ "burgee-widget://jump/\($0)" }) + ["burgee-widget://open/a", "other://jump/a"] {
            XCTAssertNil(Click(url: try XCTUnwrap(URL(string: text))), text)
        }
    }

    func testJumpRunsTheInstalledBinaryAndReportsItsFailure() throws {
        let places = try throwawayHome()
        let click = try XCTUnwrap(Click(jumpingTo: "abc"))
        XCTAssertEqual(click.jump(places: places), "Cannot find burgee. Run burgee install.")

        let binary = places.home.appendingPathComponent("it's $burgee")
        try "\(binary.path)\n".write(to: places.binPath, atomically: true, encoding: .utf8)
        let cases: [(String, String?)] = [
            (#"printf '[%s]' "$@" >&2; exit 1"#, "[jump][abc]"),
            ("exit 3", "burgee jump ended with status 3."),
            ("echo a warning >&2", nil),
        ]
        for (script, told) in cases {
            try "#!/bin/sh\n\(script)\n".write(to: binary, atomically: true, encoding: .utf8)
            try FileManager.default.setAttributes([.posixPermissions: 0o755], ofItemAtPath: binary.path)
            XCTAssertEqual(click.jump(places: places), told)
        }
    }
}
